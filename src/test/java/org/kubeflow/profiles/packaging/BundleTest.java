package org.kubeflow.profiles.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.preflight.Permission;
import org.kubeflow.profiles.preflight.Rules;

/** The committed bundle against the rules of OLM's validators and of the community catalog's pipeline. */
class BundleTest {
    private static final Path FOLDER = Path.of("bundle");
    private static final String SEMVER = "\\d+\\.\\d+\\.\\d+(-[a-z0-9.-]+)?";
    private static final String IMAGE = "[a-z0-9][a-z0-9._/:-]*(:[\\w.-]+|@sha256:[0-9a-f]{64})";

    private static final Map<String, String> FILES = Bundle.files(Release.with());
    private static final Kustomization MANIFESTS = new Kustomization(FILES.keySet().stream()
            .filter(name -> name.startsWith("manifests/"))
            .flatMap(name -> Yaml.parse(FILES.get(name)).stream())
            .toList());
    private static final JsonNode CSV = first(FILES, Bundle.CSV);
    private static final JsonNode SPEC = CSV.path("spec");
    private static final Map<String, String> ANNOTATIONS = Json.stringMap(CSV.at("/metadata/annotations"));
    private static final Map<String, String> LABELS =
            Json.stringMap(first(FILES, "metadata/annotations.yaml").path("annotations"));
    private static final List<JsonNode> OWNED =
            SPEC.at("/customresourcedefinitions/owned").valueStream().toList();

    @Test
    void theCommittedBundleIsCurrent() throws IOException {
        try (var paths = Files.walk(FOLDER)) {
            assertThat(paths.filter(Files::isRegularFile)
                            .map(file -> FOLDER.relativize(file).toString()))
                    .hasSameElementsAs(FILES.keySet());
        }
        FILES.forEach((name, content) -> assertThat(FOLDER.resolve(name))
                .as("%s is stale: run make bundle", name)
                .hasContent(content));
    }

    @Test
    void holdsOneCsvAndOnlyKindsThatInstallAnywhere() {
        assertThat(FILES.keySet())
                .filteredOn(name -> name.startsWith("manifests/"))
                .hasSameSizeAs(MANIFESTS.objects())
                .allMatch(name -> name.matches("manifests/[^./][^/]*\\.yaml"));
        assertThat(MANIFESTS.ofKind("ClusterServiceVersion")).hasSize(1);
        assertThat(MANIFESTS.objects()).allSatisfy(object -> {
            // So no ServiceAccount, ServiceMonitor, NetworkPolicy, PodDisruptionBudget, PriorityClass or removed API.
            assertThat(object.path("apiVersion").asText() + " "
                            + object.path("kind").asText())
                    .isIn(
                            "operators.coreos.com/v1alpha1 ClusterServiceVersion",
                            "apiextensions.k8s.io/v1 CustomResourceDefinition",
                            "rbac.authorization.k8s.io/v1 ClusterRole",
                            "v1 Service");
            assertThat(object.path("metadata").has("namespace")).isFalse();
        });
        assertThat(MANIFESTS.ofKind("ClusterRole"))
                .flatMap(role -> Rules.split(role.path("rules"), ""))
                .extracting(Permission::resource)
                .containsOnly("pods", "pods/exec");
    }

    @Test
    void theDockerfileAgreesWithTheAnnotations() {
        String prefix = "operators.operatorframework.io.bundle.";
        assertThat(LABELS)
                .containsEntry(prefix + "mediatype.v1", "registry+v1")
                .containsEntry(prefix + "manifests.v1", "manifests/")
                .containsEntry(prefix + "metadata.v1", "metadata/")
                .containsEntry(prefix + "package.v1", "profile-operator");
        assertThat(WellKnown.split(LABELS.get(prefix + "channels.v1")))
                .contains(LABELS.get(prefix + "channel.default.v1"))
                .allMatch(channel -> channel.matches("(stable|fast|candidate).*"));
        List<String> lines = FILES.get("Dockerfile").lines().toList();
        assertThat(lines).contains("FROM scratch", "COPY manifests /manifests/", "COPY metadata /metadata/");
        LABELS.forEach((key, value) -> assertThat(lines).contains("LABEL " + key + "=" + value));
    }

    @Test
    void isNamedAfterItsVersion() {
        String name = Kustomization.nameOf(CSV);
        assertThat(SPEC.path("version").asText()).matches(SEMVER).isNotEqualTo("0.0.0");
        assertThat(name)
                .isEqualTo("profile-operator.v" + SPEC.path("version").asText())
                .containsOnlyOnce(".v");
        assertThat(Syntax.isDnsSubdomain(name) && Syntax.isLabelValue(name)).isTrue();
        assertThat(SPEC.has("release")).isFalse();
    }

    @Test
    void namesTheOpenShiftThatHasItsMinKubeVersion() {
        String[] kubernetes = SPEC.path("minKubeVersion").asText().split("\\.", -1);
        assertThat(SPEC.path("minKubeVersion").asText()).matches(SEMVER);
        assertThat(LABELS)
                .containsEntry("com.redhat.openshift.versions", "v4." + (Integer.parseInt(kubernetes[1]) - 13));
    }

    @Test
    void installsForAllNamespacesOnlyAndRequiresNothing() {
        assertThat(SPEC.path("installModes"))
                .extracting(mode -> mode.path("type").asText() + "=" + mode.path("supported"))
                .containsExactlyInAnyOrder(
                        "OwnNamespace=false", "SingleNamespace=false", "MultiNamespace=false", "AllNamespaces=true");
        assertThat(SPEC.fieldNames()).toIterable().doesNotContain("nativeAPIs", "webhookdefinitions");
        assertThat(SPEC.path("customresourcedefinitions").has("required")).isFalse();
    }

    @Test
    void ownsAndDescribesEachBundledCrd() {
        assertThat(OWNED)
                .extracting(api -> api.path("name").asText())
                .containsExactlyInAnyOrder(
                        "profiles.kubeflow.org", "profileclasses.kubeflow.org", "profilegroups.kubeflow.org");
        assertThat(MANIFESTS.ofKind("CustomResourceDefinition")).zipSatisfy(OWNED, (crd, api) -> {
            assertThat(Kustomization.nameOf(crd)).isEqualTo(api.path("name").asText());
            assertThat(crd.at("/spec/versions/0/name")).isEqualTo(api.path("version"));
            assertThat(api.path("description").asText()).isNotBlank();
            if (api.path("kind").asText().equals("ProfileGroup")) {
                assertThat(api.path("specDescriptors").findValuesAsText("path")).contains("members");
            } else {
                assertThat(api.path("specDescriptors").findValuesAsText("path"))
                        .contains("resourceQuotaSpec", "deletionPolicy");
                assertThat(api.path("statusDescriptors").toString())
                        .contains("urn:alm:descriptor:io.kubernetes.conditions");
            }
        });
    }

    @Test
    void hasOneExampleOfEachOwnedApi() {
        assertThat(Json.parse(ANNOTATIONS.get("alm-examples")))
                .extracting(example -> example.path("apiVersion").asText() + " "
                        + example.path("kind").asText())
                .containsExactlyInAnyOrderElementsOf(OWNED.stream()
                        .map(api -> "kubeflow.org/" + api.path("version").asText() + " "
                                + api.path("kind").asText())
                        .toList());
    }

    @Test
    void hasWhatOperatorHubShows() {
        assertThat(SPEC.path("displayName").asText()).hasSizeGreaterThanOrEqualTo(3);
        assertThat(SPEC.at("/provider/name").asText()).hasSizeGreaterThanOrEqualTo(3);
        assertThat(SPEC.path("description").asText()).hasSizeGreaterThan(20).contains(Bundle.POLICIES);
        assertThat(SPEC.path("keywords")).isNotEmpty();
        assertThat(SPEC.path("maintainers")).isNotEmpty().allSatisfy(maintainer -> {
            assertThat(maintainer.path("name").asText()).isNotBlank();
            assertThat(maintainer.path("email").asText()).matches("[\\w.+-]+@[\\w.-]+");
        });
        assertThat(SPEC.path("links")).isNotEmpty().allSatisfy(link -> {
            assertThat(link.path("name").asText()).isNotBlank();
            assertThat(URI.create(link.path("url").asText())).hasScheme("https");
        });
        assertThat(SPEC.path("icon")).singleElement().satisfies(icon -> {
            assertThat(icon.path("mediatype").asText()).isEqualTo("image/svg+xml");
            assertThat(Base64.getDecoder().decode(icon.path("base64data").asText()))
                    .asString(StandardCharsets.UTF_8)
                    .startsWith("<svg");
        });
    }

    @Test
    void hasTheAnnotationsThatThePipelineReads() {
        assertThat(ANNOTATIONS)
                .containsKeys("containerImage", "repository", "support", "description")
                .containsEntry("capabilities", "Basic Install");
        assertThat(Instant.parse(ANNOTATIONS.get("createdAt"))).isAfter(Instant.EPOCH);
        assertThat(WellKnown.split(ANNOTATIONS.get("categories")))
                .isNotEmpty()
                .isSubsetOf("AI/Machine Learning", "Developer Tools", "OpenShift Optional", "Security");
        assertThat(ANNOTATIONS.keySet())
                .filteredOn(key -> key.startsWith("olm."))
                .containsExactly("olm.skipRange");
        for (String feature : List.of(
                "disconnected",
                "fips-compliant",
                "proxy-aware",
                "tls-profiles",
                "token-auth-aws",
                "token-auth-azure",
                "token-auth-gcp")) {
            assertThat(ANNOTATIONS.get("features.operators.openshift.io/" + feature))
                    .isIn("true", "false");
        }
    }

    @Test
    void deploysTheRelatedImageWithRequestsAndUniqueVariables() {
        assertThat(SPEC.at("/install/strategy").asText()).isEqualTo("deployment");
        assertThat(SPEC.at("/install/spec/deployments")).hasSize(1);
        JsonNode container = SPEC.at("/install/spec/deployments/0/spec/template/spec/containers/0");
        assertThat(SPEC.path("relatedImages").findValuesAsText("image"))
                .singleElement()
                .asString()
                .matches(IMAGE)
                .isEqualTo(container.path("image").asText());
        assertThat(container.at("/resources/requests").fieldNames())
                .toIterable()
                .contains("cpu", "memory");
        assertThat(container.path("env").findValuesAsText("name")).doesNotHaveDuplicates();
        assertThat(CSV.toString()).doesNotContainPattern("\\$\\{[A-Z_]+}");
    }

    @Test
    void grantsTheOpenshiftOverlaysPermissionsAndThoseForItsServiceMonitor() {
        List<Permission> permissions = rightsIn(CSV);
        assertThat(permissions)
                .extracting(Permission::resource)
                .contains("servicemonitors")
                .doesNotContain("podsecuritypolicies", "poddisruptionbudgets");
        assertThat(permissions)
                .filteredOn(permission -> permission.resource().equals("customresourcedefinitions"))
                .extracting(Permission::verb)
                .containsOnly("get");
        assertThat(permissions)
                .filteredOn(permission -> !Set.of("servicemonitors", "services").contains(permission.resource()))
                .hasSameElementsAs(Rules.split(
                        Json.array()
                                .addAll(Rules.compact(Kustomization.overlay("openshift")
                                                .operatorPermissions())
                                        .stream()
                                        .map(Json::tree)
                                        .toList()),
                        ""));
    }

    @Test
    void permissionsStayHarmlessWhenOlmPromotesThem() {
        assertThat(Rules.split(SPEC.at("/install/spec/permissions/0/rules"), ""))
                .isNotEmpty()
                .allSatisfy(permission -> {
                    assertThat(permission.resource()).isIn("leases", "servicemonitors", "services");
                    assertThat(permission.verb().equals("create")
                                    || !permission.name().isEmpty())
                            .as("%s names its object", permission)
                            .isTrue();
                });
    }

    @Test
    void isFarBelowTheSizeLimit() throws IOException {
        var zipped = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(zipped)) {
            gzip.write(Yaml.write(MANIFESTS.objects()).getBytes(StandardCharsets.UTF_8));
        }
        assertThat(zipped.size()).isLessThan(1024 * 1024 * 85 / 100);
    }

    @Test
    void variablesReachTheCsvAndTheCatalog() {
        String image = "registry.example/operator@sha256:" + "0".repeat(64);
        Map<String, String> files = Bundle.files(Release.with(
                "VERSION=1.2.3", "REPLACES=1.2.2", "IMAGE=" + image, "CHANNELS=fast,stable", "OVERLAY=pre-created"));
        JsonNode csv = first(files, Bundle.CSV);
        assertThat(csv.at("/spec/replaces").asText()).isEqualTo("profile-operator.v1.2.2");
        assertThat(csv.findValuesAsText("image")).containsOnly(image);
        assertThat(csv.at("/metadata/annotations/features.operators.openshift.io~1disconnected")
                        .asText())
                .isEqualTo("true");
        assertThat(rightsIn(csv)).doesNotContain(Permission.on("create", Kinds.NAMESPACE, "", ""));

        List<ObjectNode> catalog = Yaml.parse(files.get("catalog/catalog.yaml"));
        assertThat(catalog)
                .extracting(blob ->
                        blob.path("schema").asText() + " " + blob.path("name").asText())
                .containsExactly(
                        "olm.package profile-operator",
                        "olm.channel fast",
                        "olm.channel stable",
                        "olm.bundle profile-operator.v1.2.3");
        assertThat(catalog.get(0).path("defaultChannel").asText()).isEqualTo("fast");
        assertThat(catalog.get(1).path("entries"))
                .containsExactly(Yaml.parse(
                                "{name: profile-operator.v1.2.3, skipRange: <1.2.3, replaces: profile-operator.v1.2.2}")
                        .get(0));
        assertThat(catalog.get(3).path("image").asText()).isEqualTo("profile-operator-bundle:1.2.3");
        assertThat(catalog.get(3).path("properties"))
                .extracting(property -> property.path("type").asText())
                .containsExactly("olm.package", "olm.gvk", "olm.gvk", "olm.gvk", "olm.csv.metadata");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v1.2.3", "1.2", "1.2.3+build", "1.2.3-SNAPSHOT"})
    void refusesAVersionThatOlmWould(String version) {
        assertThatThrownBy(() -> Release.with("VERSION=" + version)).hasMessageContaining("VERSION must be");
    }

    private static List<Permission> rightsIn(JsonNode csv) {
        return csv.at("/spec/install/spec").findValues("rules").stream()
                .flatMap(rules -> Rules.split(rules, "").stream())
                .toList();
    }

    private static JsonNode first(Map<String, String> files, String name) {
        return Yaml.parse(files.get(name)).get(0);
    }
}
