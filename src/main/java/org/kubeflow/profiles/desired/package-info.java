/** Pure functions from a Profile, its class, the settings and the platform to the objects that should exist. */
@NullMarked
package org.kubeflow.profiles.desired;

import org.jspecify.annotations.NullMarked;
