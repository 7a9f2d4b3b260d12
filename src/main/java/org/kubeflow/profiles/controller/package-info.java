/** The reconciler as a short list of steps, and the status and Events that it leaves. */
@NullMarked
package org.kubeflow.profiles.controller;

import org.jspecify.annotations.NullMarked;
