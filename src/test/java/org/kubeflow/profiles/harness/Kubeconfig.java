package org.kubeflow.profiles.harness;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** One identity at one of our own servers. */
public record Kubeconfig(int port, Path certificate, String token, String namespace) {
    public String server() {
        return "https://" + Loopback.HOST + ":" + port;
    }

    public Kubeconfig through(FaultProxy proxy) {
        return new Kubeconfig(proxy.port(), certificate, token, namespace);
    }

    /** Writes it beside the certificate, in the cluster's temporary folder. */
    public Path file() {
        Path file = Io.unchecked(() -> Files.createTempFile(certificate.getParent(), "kubeconfig", ".yaml"));
        return Io.write(file, """
                apiVersion: v1
                kind: Config
                current-context: local
                clusters:
                - name: local
                  cluster: {server: "%s", certificate-authority: "%s"}
                users:
                - name: local
                  user: {token: "%s"}
                contexts:
                - name: local
                  context: {cluster: local, user: local, namespace: "%s"}
                """.formatted(server(), certificate, token, namespace));
    }

    /** A client that never retries, so that a test sees each answer. The caller closes it. */
    public KubernetesClient newClient() {
        return new KubernetesClientBuilder()
                .withHttpClientFactory(new VertxHttpClientFactory(Loopback.VERTX))
                .withConfig(new ConfigBuilder(Config.empty())
                        .withMasterUrl(server())
                        .withCaCertFile(certificate.toString())
                        .withOauthToken(token)
                        .withNamespace(namespace)
                        .withRequestRetryBackoffLimit(0)
                        .withRequestTimeout(60_000)
                        .build())
                .build();
    }
}
