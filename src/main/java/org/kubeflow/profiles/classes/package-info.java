/** ProfileClasses: which there are, which one a Profile has, and what must be looked up for it. */
@NullMarked
package org.kubeflow.profiles.classes;

import org.jspecify.annotations.NullMarked;
