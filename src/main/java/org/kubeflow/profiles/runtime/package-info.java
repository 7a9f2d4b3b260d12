/** The life of the operator's process: start-up, leadership, the SDK's controller, and the periodic tasks. */
@NullMarked
package org.kubeflow.profiles.runtime;

import org.jspecify.annotations.NullMarked;
