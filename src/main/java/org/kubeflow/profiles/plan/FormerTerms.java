package org.kubeflow.profiles.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileSpec;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.Lifetime;

/**
 * The class, lock and expiry that a namespace had when its Profile was deleted. The operator cannot tell who has created
 * the Profile that brings it back, so each stays in force until that field is edited, which only an administrator may do.
 *
 * @param kept by the name of the field
 */
record FormerTerms(Map<String, Term> kept) {
    private static final String CLASS = "className";
    private static final String EXPIRY = "expiresAt";
    private static final String LOCK = "locked";

    /** @param inSpec what the spec said when the namespace came back */
    record Term(String value, String inSpec) {}

    /** What a deletion records. */
    static Map<String, String> of(Profile effective, Lifetime lifetime) {
        return Map.of(
                CLASS,
                effective.spec().className(),
                EXPIRY,
                lifetime.expiryText(),
                LOCK,
                lifetime.locked() ? "true" : "");
    }

    static FormerTerms of(Profile profile, Placement placement) {
        Map<String, Term> kept = new TreeMap<>();
        Optional<PendingDeletion> pending = Optional.ofNullable(placement.live())
                .filter(live -> placement.state() == Placement.State.CLAIMABLE)
                .flatMap(PendingDeletion::on);
        if (pending.isPresent()) {
            // Only an administrator can make an import, so what one spells out is their choice.
            boolean imported = profile.annotations().containsKey(WellKnown.IMPORT_FROM);
            pending.get().terms().forEach((field, value) -> {
                String inSpec = inSpec(profile, field);
                if (differs(field, value, inSpec) && !(imported && !inSpec.isEmpty())) {
                    kept.put(field, new Term(value, inSpec));
                }
            });
        } else if (placement.refusal() == null) {
            Json.parseObject(placement.annotation(WellKnown.FORMER_TERMS))
                    .ifPresent(json -> json.forEachEntry((field, term) -> kept.put(
                            field,
                            new Term(
                                    term.path("value").asText(),
                                    term.path("inSpec").asText()))));
            // Until the status tells of the terms, admission lets an owner edit these fields too.
            boolean guarded = profile.status()
                    .condition(Notice.Topic.TERMS_KEPT.conditionType())
                    .isPresent();
            kept.entrySet()
                    .removeIf(term -> guarded
                            ? !term.getValue().inSpec().equals(inSpec(profile, term.getKey()))
                            : !differs(term.getKey(), term.getValue().value(), inSpec(profile, term.getKey())));
            kept.replaceAll((field, term) -> new Term(term.value(), inSpec(profile, field)));
        }
        return new FormerTerms(kept);
    }

    /** The Profile as it is planned. */
    Profile applyTo(Profile profile) {
        ProfileSpec spec = profile.spec();
        return kept.isEmpty()
                ? profile
                : profile.withSpec(spec.withTerms(
                        valueOr(CLASS, spec.className()),
                        valueOr(EXPIRY, spec.expiresAt()),
                        kept.containsKey(LOCK) ? Boolean.TRUE : spec.locked()));
    }

    Optional<Notice> notice() {
        String terms = kept.entrySet().stream()
                .map(term -> "spec." + term.getKey() + " "
                        + (term.getValue().value().isEmpty()
                                ? "(none)"
                                : term.getValue().value()))
                .collect(Collectors.joining(", "));
        return kept.isEmpty()
                ? Optional.empty()
                : Optional.of(new Notice(
                        Notice.Topic.TERMS_KEPT,
                        "The namespace came back from a deletion, and keeps the former " + terms
                                + ". An administrator can edit that field, or remove the annotation "
                                + WellKnown.FORMER_TERMS + " from the namespace"));
    }

    /** Empty for none. */
    String write() {
        ObjectNode json = Json.object();
        kept.forEach((field, term) ->
                json.putObject(field).put("value", term.value()).put("inSpec", term.inSpec()));
        return kept.isEmpty() ? "" : json.toString();
    }

    private String valueOr(String field, String otherwise) {
        return Optional.ofNullable(kept.get(field)).map(Term::value).orElse(otherwise);
    }

    /** A spec that is as strict as the former term needs no record. */
    private static boolean differs(String field, String former, String inSpec) {
        return switch (field) {
            case CLASS -> !former.equals(inSpec);
            case EXPIRY ->
                Syntax.time(former)
                        .filter(time -> Syntax.time(inSpec).orElse(Instant.MAX).isAfter(time))
                        .isPresent();
            default -> former.equals("true") && !inSpec.equals("true");
        };
    }

    private static String inSpec(Profile profile, String field) {
        return switch (field) {
            case CLASS -> profile.spec().className();
            case EXPIRY -> profile.spec().expiresAt();
            default -> Objects.toString(profile.spec().locked(), "");
        };
    }
}
