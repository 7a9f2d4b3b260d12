/** The settings, their defaults, and the labels file. */
@NullMarked
package org.kubeflow.profiles.config;

import org.jspecify.annotations.NullMarked;
