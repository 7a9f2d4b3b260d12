/** The SCCs and ClusterRoles that Profiles share, and their removal. */
@NullMarked
package org.kubeflow.profiles.scc;

import org.jspecify.annotations.NullMarked;
