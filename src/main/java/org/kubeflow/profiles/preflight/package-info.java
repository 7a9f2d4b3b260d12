/** Objects in, missing permissions out: what a set of writes needs, and which of that the caller lacks. */
@NullMarked
package org.kubeflow.profiles.preflight;

import org.jspecify.annotations.NullMarked;
