/** The command line: the operator itself, and the commands built on the same code. */
@NullMarked
package org.kubeflow.profiles.cli;

import org.jspecify.annotations.NullMarked;
