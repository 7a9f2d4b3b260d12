/** The life of the operator's process: start-up, leadership, the SDK's controller, and the chores on a timer. */
@NullMarked
package org.kubeflow.profiles.runtime;

import org.jspecify.annotations.NullMarked;
