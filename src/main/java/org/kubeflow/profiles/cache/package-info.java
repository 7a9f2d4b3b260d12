/** Compact stores of Profiles, classes and managed objects. */
@NullMarked
package org.kubeflow.profiles.cache;

import org.jspecify.annotations.NullMarked;
