/** Executes a plan. */
@NullMarked
package org.kubeflow.profiles.apply;

import org.jspecify.annotations.NullMarked;
