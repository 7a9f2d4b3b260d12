package org.kubeflow.profiles.bench;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Eventually;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.ProfileClasses;
import org.kubeflow.profiles.harness.Profiles;

/** The life of a course and of a queue for its budget, at one size. Each step goes on from the one before. */
final class GrowthSteps {
    private static final String GUEST = "guest@example.test";
    private static final String QUOTA = "resourceQuotaSpec: {hard: {pods: '%d'}}";
    private static final String IN_COURSE = "{className: course, " + QUOTA + "}";

    private final Cluster cluster;
    private final Api api;
    private final Profiles profiles;
    private final String operatorNamespace;
    private final int size;
    private final CostMeter meter;
    private final Load course;
    private final Load queue;

    GrowthSteps(Cluster cluster, String operatorNamespace, int size, CostMeter meter) {
        this.cluster = cluster;
        this.operatorNamespace = operatorNamespace;
        this.size = size;
        this.meter = meter;
        api = cluster.api();
        profiles = new Profiles(api);
        course = new Load("course", size);
        queue = new Load("queue", size);
    }

    void run() {
        budgets();
        imports();
        classesAndGroups();
        reports();
        closing();
        personalProfiles();
    }

    /** The course has 2 pods each, and leaves 1 of the budget. Those in the queue ask for 3. */
    private void budgets() {
        api.create(Kind.PROFILE_GROUP, "assistants", "spec: {members: [kim, lee, max]}");
        new ProfileClasses(api)
                .create(
                        "course",
                        "{budget: {hard: {pods: '%d'}}, contributors: [{kind: Group, name: assistants, role: edit}]}"
                                .formatted(2 * size + 1));
        meter.operator(
                "new Profiles within a budget",
                () -> course.forEach(name -> profiles.create(name, name, IN_COURSE, 2)),
                all(course, "Provisioned"));
        Stream.of("course-0/a", "course-0/b")
                .forEach(pod -> Eventually.await("the quota's status")
                        .ignoreExceptions()
                        .until(() -> api.create(Kind.POD, pod, "spec: {containers: [{name: a, image: a}]}")
                                .isObject()));
        meter.operator(
                "one user queues for the budget",
                () -> queue.forEach(name -> profiles.create(name, "ada", IN_COURSE, 3)),
                all(queue, "BudgetExceeded"));
        meter.operator(
                "a pod ends",
                () -> api.delete(Kind.POD, "course-0/a"),
                () -> api.text(Kind.RESOURCE_QUOTA, "course-0/kf-resource-quota", "/status/used/pods")
                        .equals("1"));
        meter.operator(
                "what is left changes for all who wait",
                () -> profiles.edit("course-0", QUOTA, 0),
                () -> count(queue, "and 2 of") == size);
        meter.operator(
                "a pod ends, and one gets its room",
                () -> api.delete(Kind.POD, "course-0/b"),
                () -> count(queue, "Provisioned") == 1 && count(queue, "and 0 of") == size - 1);
        meter.operator("an unrelated class", () -> new ProfileClasses(api).create("other", "{}"), () -> true);
        meter.operator(
                "the budget is raised for all",
                () -> editCourse("budget: {hard: {pods: '%d'}}", 10 * size),
                all(queue, "Provisioned"));
    }

    private void imports() {
        queue.forEach(name -> api.patch(Kind.NAMESPACE, name, "metadata: {labels: {wave: one}}"));
        command("release", Stream.concat(Stream.of("release"), names(queue)));
        meter.operator(
                "Profiles wait for consent",
                () -> queue.forEach(name -> profiles.create(name, "ada")),
                all(queue, "NamespaceConflict"));
        meter.operator(
                "they are deleted",
                () -> queue.forEach(name -> api.delete(Kind.PROFILE, name)),
                () -> count(queue, "") == 0);
        command("import -l wave=one --owner ada --dry-run");
        meter.operator(
                "imports take effect", () -> command("import -l wave=one --owner ada"), all(queue, "Provisioned"));
        command("the same import again", Stream.of("import", "-l", "wave=one", "--owner", "ada"));
        queue.forEach(name -> api.patch(Kind.PROFILE, name, "metadata: {labels: {wave: one}}"));
        command("release -l wave=one --keep-objects");
        meter.settle("release", () -> count(queue, "") == 0);
    }

    private void classesAndGroups() {
        String secret = operatorNamespace + "/registry";
        api.create(Kind.SECRET, secret, "data: {token: YQ==}");
        meter.operator(
                "a class copies a Secret",
                () -> editCourse("copies: [{kind: Secret, name: registry}]"),
                copied("YQ=="));
        meter.operator(
                "the Secret changes", () -> api.patch(Kind.SECRET, secret, "data: {token: Yg==}"), copied("Yg=="));
        meter.operator(
                "a member joins a group",
                () -> api.patch(Kind.PROFILE_GROUP, "assistants", "spec: {members: [kim, lee, max, %s]}", GUEST),
                () -> true);
        course.forEach(name -> profiles.edit(name, "contributors: [{kind: Group, name: %s, role: view}]", name));
        meter.settle("their groups", all(course, "Provisioned"));
        meter.operator(
                "a group for each Profile",
                () -> course.forEach(name -> api.create(Kind.PROFILE_GROUP, name, "spec: {members: [%s-guest]}", name)),
                () -> api.list(Kind.ROLE_BINDING, "").stream()
                                .filter(binding ->
                                        binding.path("subjects").toString().contains("-guest"))
                                .count()
                        == size);
        meter.operator(
                "an SCC for each Profile",
                () -> course.forEach(name -> profiles.edit(
                        name,
                        "securityContextConstraints: [{runAsUser: %d}]",
                        1000 + Integer.parseInt(name.replaceAll("\\D", "")))),
                all(course, "Provisioned"));
        meter.operator(
                "5 s of statuses, gauges and sweeps",
                () -> Eventually.consistently(Duration.ofSeconds(5), () -> {}),
                () -> true);
    }

    private void reports() {
        command("plan --all");
        String files = names(new Load("planned", size))
                .map(name -> """
                        ---
                        {apiVersion: kubeflow.org/v1, kind: Profile, metadata: {name: %s},
                         spec: {owner: {kind: User, name: ada}, className: course, %s}}
                        """.formatted(name, QUOTA.replace("%d", "1")))
                .collect(Collectors.joining());
        meter.command("plan -f, new Profiles", cluster.cli().stdin(files).args("plan", "-f", "-"), 0);
        String withClass = """
                {apiVersion: kubeflow.org/v1alpha1, kind: ProfileClass, metadata: {name: course},
                 spec: {budget: {maxProfiles: %d}}}
                """.formatted(size) + files;
        meter.command("plan --offline", cluster.cli().stdin(withClass).args("plan", "--offline", "-f", "-"), 0);
        Stream.of("preflight", "usage", "access --all", "access " + GUEST).forEach(this::command);
    }

    private void closing() {
        course.forEach(name -> api.create(Kind.ROLE_BINDING, name + "/by-hand", """
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
                subjects: [{kind: User, name: %s}]
                """, GUEST));
        meter.operator("a block takes effect", this::block, () -> true);
        meter.operator("it is lifted", () -> command("unblock " + GUEST), () -> true);
        meter.operator(
                "each Profile is locked",
                () -> course.forEach(name -> profiles.edit(name, "locked: true")),
                all(course, "Locked"));
        command("suspended course-0");
        meter.operator(
                "each is unlocked",
                () -> course.forEach(name -> profiles.edit(name, "locked: null")),
                all(course, "Provisioned"));
        meter.operator(
                "the class expires", () -> editCourse("expiresAt: '2020-01-01T00:00:00Z'"), all(course, "Expired"));
        meter.operator(
                "each is deleted, with a delay",
                () -> course.forEach(name -> api.delete(Kind.PROFILE, name)),
                () -> count(course, "") == 0);
        command("pending");
        command("release, of pending namespaces", Stream.concat(Stream.of("release"), names(course)));
        meter.settle("release", () -> true);
    }

    /** On a busy machine the command may stop waiting before the operator has finished, so only a last run is measured. */
    private void block() {
        Eventually.await("the block")
                .until(() -> cluster.cli().run("block", GUEST).exitCode() == 0);
        command("block " + GUEST);
    }

    private void personalProfiles() {
        var members = new Load("member", size);
        new ProfileClasses(api).create("personal", "personalProfiles: {groups: [students]}");
        meter.operator(
                "personal Profiles",
                () -> api.create(
                        Kind.PROFILE_GROUP,
                        "students",
                        "spec: {members: %s}",
                        names(members).toList()),
                all(members, "Provisioned"));
        meter.operator(
                "half of their owners leave",
                () -> api.patch(
                        Kind.PROFILE_GROUP,
                        "students",
                        "spec: {members: %s}",
                        names(members).skip(size / 2).toList()),
                () -> count(members, "OwnerLeft") == size / 2);
    }

    private void command(String line) {
        command(line, Stream.of(line.split(" ", -1)));
    }

    private void command(String step, Stream<String> words) {
        meter.command(step, cluster.cli().args(words.toArray(String[]::new)), 0);
    }

    private void editCourse(String spec, Object... arguments) {
        api.patch(Kind.PROFILE_CLASS, "course", "spec: {" + spec + "}", arguments);
    }

    private BooleanSupplier copied(String token) {
        return () -> api.list(Kind.SECRET, "").stream()
                        .filter(copy ->
                                course.has(copy.at("/metadata/namespace").asText())
                                        && copy.at("/data/token").asText().equals(token))
                        .count()
                == size;
    }

    private BooleanSupplier all(Load load, String reason) {
        return () -> count(load, reason) == size;
    }

    /** The Profiles that have this text in their condition Ready. */
    private long count(Load load, String text) {
        return api.list(Kind.PROFILE, "").stream()
                .filter(profile -> load.has(profile.at("/metadata/name").asText())
                        && Profiles.conditionOf(profile, "Ready").toString().contains(text))
                .count();
    }

    private static Stream<String> names(Load load) {
        return IntStream.range(0, load.size()).mapToObj(i -> load.prefix() + "-" + i);
    }
}
