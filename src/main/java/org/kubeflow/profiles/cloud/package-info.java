/** Grants and revokes a namespace's use of an AWS role or a Google service account. */
@NullMarked
package org.kubeflow.profiles.cloud;

import org.jspecify.annotations.NullMarked;
