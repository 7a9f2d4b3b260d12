package org.kubeflow.profiles.cloud;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.CloudGrant;
import org.kubeflow.profiles.api.Json;

/**
 * An AWS role's trust policy. An edit touches only the {@code :sub} values for this cluster's provider.
 *
 * @param provider the ARN of the cluster's OIDC provider
 */
record TrustPolicy(JsonNode document, String provider) implements Iam.Policy {
    /** Stands in for the last subject, since a statement without one trusts the whole cluster. No account can have this name. */
    static final String NOBODY = "profile-operator:nobody";

    private static final String ACTION = "sts:AssumeRoleWithWebIdentity";
    private static final String AUDIENCE = "sts.amazonaws.com";
    private static final String EQUALS = "StringEquals";
    private static final Pattern MATCHING =
            Pattern.compile("(ForAnyValue:|ForAllValues:)?String(Equals(IgnoreCase)?|Like)(IfExists)?");

    /** All subjects share one statement, since a role has room for only a few. */
    @Override
    public TrustPolicy granting(String subject) {
        if (statements(document)
                .filter(statement -> admitsPods(statement) && allowsClaim(statement, "sub", subject))
                .flatMap(this::subjectConditions)
                .anyMatch(condition -> values(condition.getValue()).contains(subject))) {
            return this;
        }
        ObjectNode edited = document.deepCopy();
        Optional<Map.Entry<String, JsonNode>> shared = statements(edited)
                .filter(this::isPlain)
                .flatMap(this::subjectConditions)
                .findFirst();
        if (shared.isPresent()) {
            shared.get()
                    .setValue(
                            Json.array(without(shared.get().getValue(), NOBODY)).add(subject));
        } else {
            edited.set(
                    "Statement",
                    Json.array().addAll(statements(edited).toList()).add(statementFor(subject)));
        }
        return new TrustPolicy(edited, provider);
    }

    @Override
    public TrustPolicy revoking(String subject) {
        ObjectNode edited = document.deepCopy();
        List<JsonNode> statements = new ArrayList<>(statements(edited).toList());
        for (JsonNode statement : statements(edited).filter(TrustPolicy::allows).toList()) {
            for (Map.Entry<String, JsonNode> condition : subjectConditions(statement)
                    .filter(each -> values(each.getValue()).contains(subject))
                    .toList()) {
                List<String> rest = without(condition.getValue(), subject);
                if (rest.isEmpty() && statements.size() > 1 && isPlain(statement) && !statement.has("Sid")) {
                    statements.remove(statement);
                    edited.set("Statement", Json.array().addAll(statements));
                } else {
                    condition.setValue(Json.array(rest.isEmpty() ? List.of(NOBODY) : rest));
                }
            }
        }
        return new TrustPolicy(edited, provider);
    }

    @Override
    public String stateOf(String subject) {
        if (statements(document).anyMatch(statement -> denies(statement, subject))) {
            return CloudGrant.DENIED;
        }
        return isOpen() ? CloudGrant.OPEN : CloudGrant.GRANTED;
    }

    /** Whether it trusts every service account of the cluster. */
    boolean isOpen() {
        return statements(document)
                .filter(this::admitsPods)
                .anyMatch(statement ->
                        allowsClaim(statement, "sub", "system:serviceaccount:any-0-namespace:default-editor"));
    }

    private ObjectNode statementFor(String subject) {
        ObjectNode statement = Json.object().put("Effect", "Allow").put("Action", ACTION);
        statement.putObject("Principal").put("Federated", provider);
        ObjectNode conditions =
                statement.putObject("Condition").putObject(EQUALS).put(issuer() + ":aud", AUDIENCE);
        conditions.putArray(issuer() + ":sub").add(subject);
        return statement;
    }

    /** Whether a pod of this cluster can assume the role by it, given the right subject. */
    private boolean admitsPods(JsonNode statement) {
        return allows(statement) && concernsPods(statement) && allowsClaim(statement, "aud", AUDIENCE);
    }

    /** Only where that is certain: a condition on anything but the token's two claims may not hold. */
    private boolean denies(JsonNode statement, String subject) {
        Map<String, String> claims = Map.of("sub", subject, "aud", AUDIENCE);
        return statement.path("Effect").asText().equals("Deny")
                && concernsPods(statement)
                && statement.path("Condition").propertyStream().allMatch(operator -> {
                    String positive = operator.getKey().replace("StringNot", "String");
                    return MATCHING.matcher(positive).matches()
                            && operator.getValue()
                                    .propertyStream()
                                    .allMatch(condition -> claims.entrySet().stream()
                                            .anyMatch(claim -> isKey(condition.getKey(), claim.getKey())
                                                    && holds(positive, condition.getValue(), claim.getValue())
                                                            == positive.equals(operator.getKey())));
                });
    }

    private boolean concernsPods(JsonNode statement) {
        JsonNode principal = statement.path("Principal");
        return (principal.asText().equals("*")
                        || values(principal.path("Federated")).contains(provider))
                && matches(statement.path("Action"), ACTION);
    }

    /** Whether a token with this value meets each of the statement's conditions on that claim. */
    private boolean allowsClaim(JsonNode statement, String claim, String value) {
        return statement
                .path("Condition")
                .propertyStream()
                .filter(operator -> MATCHING.matcher(operator.getKey()).matches())
                .allMatch(operator -> operator.getValue()
                        .propertyStream()
                        .filter(condition -> isKey(condition.getKey(), claim))
                        .allMatch(condition -> holds(operator.getKey(), condition.getValue(), value)));
    }

    /** Whether one more subject in it gets exactly what a statement of ours would give. */
    private boolean isPlain(JsonNode statement) {
        JsonNode conditions = statement.path("Condition");
        return admitsPods(statement)
                && statement
                        .propertyStream()
                        .allMatch(field -> field.getKey().matches("Sid|Effect|Action|Principal|Condition"))
                && statement.path("Principal").size() == 1
                && values(statement.at("/Principal/Federated")).size() == 1
                && values(statement.path("Action")).equals(List.of(ACTION))
                && conditions.size() == 1
                && subjectConditions(statement).count() == 1
                && conditions.has(EQUALS)
                && conditions
                        .path(EQUALS)
                        .propertyStream()
                        .allMatch(condition -> isKey(condition.getKey(), "sub")
                                || (isKey(condition.getKey(), "aud")
                                        && values(condition.getValue()).size() == 1));
    }

    private Stream<Map.Entry<String, JsonNode>> subjectConditions(JsonNode statement) {
        return statement
                .path("Condition")
                .propertyStream()
                .filter(operator -> MATCHING.matcher(operator.getKey()).matches())
                .flatMap(operator -> operator.getValue().propertyStream())
                .filter(condition -> isKey(condition.getKey(), "sub"));
    }

    private boolean isKey(String key, String claim) {
        return key.equalsIgnoreCase(issuer() + ":" + claim);
    }

    private String issuer() {
        return provider.substring(provider.indexOf('/') + 1);
    }

    private static boolean allows(JsonNode statement) {
        return statement.path("Effect").asText().equals("Allow");
    }

    private static boolean holds(String operator, JsonNode expected, String value) {
        return operator.contains("Like")
                ? matches(expected, value)
                : values(expected).stream()
                        .anyMatch(operator.contains("IgnoreCase") ? value::equalsIgnoreCase : value::equals);
    }

    private static boolean matches(JsonNode patterns, String text) {
        return values(patterns).stream()
                .map(pattern -> Pattern.quote(pattern.replaceAll("\\*+", "*"))
                        .replace("*", "\\E.*\\Q")
                        .replace("?", "\\E.\\Q"))
                .anyMatch(pattern -> Pattern.compile(pattern, Pattern.CASE_INSENSITIVE)
                        .matcher(text)
                        .matches());
    }

    private static Stream<JsonNode> statements(JsonNode document) {
        return oneOrMany(document.path("Statement"));
    }

    private static List<String> values(JsonNode value) {
        return oneOrMany(value).map(JsonNode::asText).toList();
    }

    private static List<String> without(JsonNode value, String subject) {
        return values(value).stream().filter(each -> !each.equals(subject)).toList();
    }

    private static Stream<JsonNode> oneOrMany(JsonNode value) {
        return value.isArray() ? value.valueStream() : Stream.of(value).filter(one -> !one.isMissingNode());
    }
}
