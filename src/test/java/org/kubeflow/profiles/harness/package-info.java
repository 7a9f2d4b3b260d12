/** Runs the built program against a real control plane on loopback, for the tests, the demo and the benchmark. */
package org.kubeflow.profiles.harness;
