/** The connection to the API server, and what that server offers at the moment. */
@NullMarked
package org.kubeflow.profiles.platform;

import org.jspecify.annotations.NullMarked;
