/** Which namespace is a Profile's: naming, ownership, the ways of making one, and the ways of letting it go. */
@NullMarked
package org.kubeflow.profiles.namespaces;

import org.jspecify.annotations.NullMarked;
