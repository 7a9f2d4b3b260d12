/** From a view of the cluster to a plan: naming, ownership, deletion policy and comparison. It does no I/O of its own. */
@NullMarked
package org.kubeflow.profiles.plan;

import org.jspecify.annotations.NullMarked;
