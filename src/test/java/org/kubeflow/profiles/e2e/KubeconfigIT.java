package org.kubeflow.profiles.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.Command;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Loopback;
import org.kubeflow.profiles.harness.Result;
import org.kubeflow.profiles.harness.TunnelProxy;

/** Runs kubectl and our program on the same kubeconfig, and compares who the server takes them for. */
class KubeconfigIT extends ClusterSuite {
    private static final String TRUSTED = "server: SERVER, certificate-authority: ../pki/apiserver.crt";
    private static final String EXEC =
            "apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: './my plugin'";

    private Path home;
    private String token;
    private TunnelProxy proxy;
    private TunnelProxy tlsProxy;

    @BeforeAll
    void makeCredentials() {
        home = Io.createFolder(cluster.workspace().file("credentials"));
        api.create(Kind.SERVICE_ACCOUNT, "default/robot", "{}");
        token = cluster.serviceAccount("default", "robot").token();
        Io.write(home.resolve("token"), token + "\n");
        Command.orSkip("openssl");
        Command.of("sh", "-ec").run("""
                cd '%s'
                openssl req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.crt -subj /CN=clients -days 1
                openssl genrsa -traditional -out rsa1.key 2048
                openssl genpkey -algorithm RSA -out rsa8.key
                openssl ecparam -genkey -name prime256v1 -out sec1.key
                openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384 -out ec8.key
                openssl genpkey -algorithm ed25519 -out ed.key
                for name in rsa1 rsa8 sec1 ec8 ed; do
                  openssl req -new -key $name.key -subj /CN=$name | openssl x509 -req -CA ca.crt -CAkey ca.key -days 1 -out $name.crt
                done
                cat sec1.key sec1.crt > both.pem
                openssl req -x509 -key rsa8.key -out stranger.crt -subj /CN=stranger -days 1
                """.formatted(home)).orThrow();
        Io.write(
                home.resolve("token.yaml"),
                "apiVersion: client.authentication.k8s.io/v1\nkind: ExecCredential\nstatus: {token: " + token + "}");
        Io.write(home.resolve("with token.json"), credential("v1", Map.of("token", token)));
        Io.write(
                home.resolve("beta.json"),
                credential("v1beta1", Map.of("token", token, "expirationTimestamp", "2099-01-01T00:00:00+01:00")));
        Io.write(
                home.resolve("certificate.json"),
                credential(
                        "v1",
                        Map.of(
                                "clientCertificateData",
                                Io.read(home.resolve("sec1.crt")),
                                "clientKeyData",
                                Io.read(home.resolve("sec1.key")))));
        Io.write(home.resolve("my plugin"), """
                #!/bin/sh
                echo "a warning" >&2
                case $KUBERNETES_EXEC_INFO in *"${NEEDS-}"*) cat "$(dirname "$0")/$1" ;; *) exit 3 ;; esac
                """).toFile().setExecutable(true);
        cluster.controlPlane().restartApiServerWith("--client-ca-file=" + home.resolve("ca.crt"));
        proxy = cluster.workspace().own(() -> new TunnelProxy(cluster, false));
        tlsProxy = cluster.workspace().own(() -> new TunnelProxy(cluster, true));
    }

    static Stream<Arguments> accepted() {
        Stream<String> users = Stream.of(
                "token: TOKEN",
                "tokenFile: token",
                "token: ADMIN, tokenFile: token",
                "token: TOKEN, tokenFile: absent",
                "token: ADMIN, as: kim",
                "token: ADMIN, as: zoë李, as-groups: [Développeurs]",
                "token: ADMIN, as: kim, as-uid: '7', as-groups: [a, b c], as-user-extra: {example.test/reason: [test]}",
                "client-certificate: rsa1.crt, client-key: rsa1.key",
                "client-certificate: rsa8.crt, client-key: rsa8.key",
                "client-certificate: sec1.crt, client-key: sec1.key",
                "client-certificate: ec8.crt, client-key: ec8.key",
                "client-certificate: ed.crt, client-key: ed.key",
                "client-certificate-data: BOTH, client-key-data: BOTH",
                "token: TOKEN, client-certificate: rsa8.crt, client-key: rsa8.key",
                "exec: {" + EXEC + ", args: [with token.json]}",
                "exec: {" + EXEC + ", args: [certificate.json]}",
                "exec: {" + EXEC + ", args: [token.yaml]}",
                "exec: {" + EXEC
                        + ", args: [with token.json], provideClusterInfo: true, env: [{name: NEEDS, value: certificate-authority-data}]}",
                "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: './my plugin', args: [beta.json]}",
                "token: ADMIN, exec: {" + EXEC + ", args: [with token.json]}");
        Stream<String> clusters = Stream.of(
                "server: SERVER, insecure-skip-tls-verify: true",
                "server: SERVER/",
                "server: CAPITALS, insecure-skip-tls-verify: true",
                TRUSTED + ", tls-server-name: kubernetes.default",
                TRUSTED + ", proxy-url: PROXY",
                TRUSTED + ", proxy-url: OVER_TLS",
                "server: SERVER, insecure-skip-tls-verify: true, proxy-url: OVER_TLS");
        return Stream.concat(
                users.map(user -> Arguments.of(TRUSTED, user)),
                clusters.map(each -> Arguments.of(each, "token: TOKEN")));
    }

    @ParameterizedTest
    @MethodSource("accepted")
    void givesTheSameIdentity(String server, String user) {
        Map<String, String> environment = Map.of(
                "KUBECONFIG",
                kubeconfig(server, user),
                "SSL_CERT_FILE",
                server.endsWith("/") ? cluster.admin().certificate().toString() : "");
        JsonNode kubectls = Json.parse(cluster.kubectl()
                        .env(environment)
                        .run("auth", "whoami", "-o", "json")
                        .orThrow())
                .at("/status/userInfo");
        int tunnels = proxy.tunnels() + tlsProxy.tunnels();

        assertThat(whoAmI(cluster.cli().env(environment)))
                .isEqualTo(kubectls.path("username").asText());
        assertThat(proxy.tunnels() + tlsProxy.tunnels() > tunnels).isEqualTo(server.contains("proxy-url"));
        if (user.contains("as-uid")) {
            eventually(() -> assertThat(Io.read(cluster.workspace().logs().resolve("audit.jsonl"))
                            .lines()
                            .filter(line -> line.contains("\"userAgent\":\"profile-operator")
                                    && line.contains("\"uid\":\"7\"")
                                    && line.endsWith("}}"))
                            .map(line -> Json.parse(line).path("impersonatedUser")))
                    .contains(kubectls));
        }
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                Arguments.of(TRUSTED, "", "no credentials"),
                Arguments.of(TRUSTED, "tokenFile: absent", "tokenFile"),
                Arguments.of(TRUSTED, "client-certificate: stranger.crt, client-key: rsa8.key", "Unauthorized"),
                Arguments.of(
                        TRUSTED + ", proxy-url: 'https://" + Loopback.HOST + ":" + Loopback.freePort() + "'",
                        "token: TOKEN",
                        "cannot be reached over https"),
                Arguments.of("server: SERVER, proxy-url: OVER_TLS", "token: TOKEN", "cannot be reached over https"),
                Arguments.of(TRUSTED, "username: ada, password: x", "basic authentication"),
                Arguments.of(TRUSTED, "auth-provider: {name: oidc}", "auth-provider"),
                Arguments.of(TRUSTED, "client-certificate: rsa8.crt", "client certificate"),
                Arguments.of(TRUSTED, "token: ADMIN, as-groups: [a]", "need a user"),
                Arguments.of(TRUSTED, "exec: {" + EXEC + ", args: [absent]}", "exit code"),
                Arguments.of(TRUSTED, "exec: {" + EXEC + ", args: [beta.json]}", "no ExecCredential"),
                Arguments.of(
                        TRUSTED,
                        "exec: {" + EXEC.replace("Never", "Always") + ", args: [with token.json]}",
                        "needs a terminal"),
                Arguments.of(
                        TRUSTED,
                        "exec: {" + EXEC.replace("./my ", "absent-") + ", installHint: Get it there}",
                        "Get it there"),
                Arguments.of(TRUSTED + ", tls-server-name: other.example.test", "token: TOKEN", "no answer"),
                Arguments.of("server: SERVER", "token: TOKEN", "no answer"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void whatKubectlCannotUseIsRefusedByName(String server, String user, String complaint) {
        String file = kubeconfig(server, user);
        Result result = cluster.cli().run("access", "ada", "--kubeconfig", file);

        assertThat(cluster.kubectl().run("auth", "whoami", "--kubeconfig", file).exitCode())
                .isOne();
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains(complaint).doesNotContain("\tat ", " at org.", token);
    }

    @Test
    void filesAreMergedAndAContextThatIsMissingIsAnError() {
        String base = kubeconfig(TRUSTED, "token: ADMIN");
        Path first = Io.write(home.resolve("other/first"), "users: [{name: me, user: {tokenFile: ../token}}]");
        Path empty = Io.write(home.resolve("other/empty"), "");
        Path lost = Io.write(home.resolve("other/lost"), "current-context: absent");

        assertThat(whoAmI(cluster.cli().env("KUBECONFIG", home + "/absent:" + empty + ":" + first + "::" + base)))
                .endsWith(":robot");
        assertThat(cluster.cli()
                        .env("KUBECONFIG", lost + ":" + base)
                        .run("access", "ada")
                        .err())
                .contains("no context \"absent\"");
        assertThat(cluster.cli().env("KUBECONFIG", lost.toString()).run("rbac").exitCode())
                .as("a command that needs no cluster")
                .isZero();
    }

    @Test
    void anInteractivePluginGetsTheTerminal() {
        String file = kubeconfig(
                TRUSTED,
                "exec: {" + EXEC.replace("Never", "Always")
                        + ", args: [with token.json], env: [{name: NEEDS, value: '\"interactive\":true'}]}");
        String command = "'" + String.join("' '", cluster.cli().words()) + "' preflight --settings shell -o json | cat";

        assertThat(Command.orSkip("script", "-qc", command, "/dev/null")
                        .env("KUBECONFIG", file)
                        .run()
                        .out())
                .contains("a warning", ":robot");
    }

    private String whoAmI(Command cli) {
        Result result = cli.stdin("{apiVersion: v1, kind: Namespace, metadata: {name: x}}")
                .run("preflight", "-f", "-", "-o", "json", "--settings", "shell");
        assertThat(result.exitCode()).as(result.err()).isLessThan(2);
        return Json.parse(result.out()).path("user").asText();
    }

    private String kubeconfig(String server, String user) {
        return Io.write(home.resolve("config"), """
                current-context: here
                contexts: [{name: here, context: {cluster: local, user: me}}]
                clusters: [{name: local, cluster: {%s}}]
                users: [{name: me, user: {%s}}]
                """.formatted(
                        server.replaceFirst("SERVER(/?)", "'" + cluster.admin().server() + "$1'")
                                .replace("CAPITALS", cluster.admin().server().toUpperCase(Locale.ROOT))
                                .replace("OVER_TLS", "'https://u:p@" + Loopback.HOST + ":" + tlsProxy.port() + "'")
                                .replace("PROXY", "'http://" + Loopback.HOST + ":" + proxy.port() + "'"),
                        user.replace("ADMIN", cluster.admin().token())
                                .replace("TOKEN", token)
                                .replace(
                                        "BOTH",
                                        Base64.getEncoder()
                                                .encodeToString(Io.read(home.resolve("both.pem"))
                                                        .getBytes(UTF_8)))))
                .toString();
    }

    private static String credential(String version, Map<String, String> status) {
        return Json.tree(Map.of(
                        "apiVersion",
                        "client.authentication.k8s.io/" + version,
                        "kind",
                        "ExecCredential",
                        "status",
                        status))
                .toString();
    }
}
