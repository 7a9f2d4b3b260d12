package org.kubeflow.profiles.kfam;

/** A request that is turned down. The dashboard shows the message, so it is one plain sentence. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    Refusal(String sentence) {
        super(sentence, null, false, false);
    }
}
