/** Requests, discovery and informers. */
@NullMarked
package org.kubeflow.profiles.kube;

import org.jspecify.annotations.NullMarked;
