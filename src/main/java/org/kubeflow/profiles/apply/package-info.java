/** Caches what exists, compares it with what is wanted, and is the one place that writes the difference. */
@NullMarked
package org.kubeflow.profiles.apply;

import org.jspecify.annotations.NullMarked;
