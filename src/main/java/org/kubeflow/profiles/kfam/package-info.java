/** Kubeflow's access-management API, as its dashboard uses it. */
@NullMarked
package org.kubeflow.profiles.kfam;

import org.jspecify.annotations.NullMarked;
