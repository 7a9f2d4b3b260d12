/** Everything about SCCs, from the request to their removal. */
@NullMarked
package org.kubeflow.profiles.scc;

import org.jspecify.annotations.NullMarked;
