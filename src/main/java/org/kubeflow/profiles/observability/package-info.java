/** Metrics, and the ServiceMonitor that gets them scraped. */
@NullMarked
package org.kubeflow.profiles.observability;

import org.jspecify.annotations.NullMarked;
