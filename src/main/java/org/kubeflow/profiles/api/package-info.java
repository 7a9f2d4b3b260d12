/** The resource types and the names that users see: fields, reasons, labels and annotations. */
@NullMarked
package org.kubeflow.profiles.api;

import org.jspecify.annotations.NullMarked;
