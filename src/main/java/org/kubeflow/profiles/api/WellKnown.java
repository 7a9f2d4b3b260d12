package org.kubeflow.profiles.api;

import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The labels, annotations and finalizer by which the operator knows what it manages. */
public final class WellKnown {
    public static final String PREFIX = "profiles.kubeflow.org/";
    /** The field manager, and the value of {@link #MANAGED_BY}. */
    public static final String OPERATOR = "profile-operator";
    /** Kubeflow's own, so that either controller can finish what the other began. */
    public static final String FINALIZER = "profile-finalizer";

    /** Stands in for the UID of a Profile that is planned before it exists. */
    public static final String NO_UID_YET = "UID-OF-THE-NEW-PROFILE";

    // Labels.
    public static final String PROFILE = PREFIX + "profile";
    public static final String MANAGED_BY = "app.kubernetes.io/managed-by";
    public static final String CONTENT_HASH = PREFIX + "content-hash";

    // Annotations on anything that we manage.
    /** The label keys that we set, comma-separated, so that one no longer desired can go. */
    public static final String MANAGED_LABELS = PREFIX + "managed-labels";

    public static final String MANAGED_ANNOTATIONS = PREFIX + "managed-annotations";
    /** The same for a body that we share with others: its field names, without values. */
    public static final String MANAGED_FIELDS = PREFIX + "managed-fields";
    /** The object holds data or is the user's: it is let go, never deleted. */
    public static final String KEEP = PREFIX + "keep";
    /** The ProfileClass that asked for the object. */
    public static final String CLASS = PREFIX + "class";
    /** The name under which a class's object was made, which tells it from a user's copy. */
    public static final String MADE_AS = PREFIX + "made-as";

    /** The owner whose name went into a class's binding or policy. */
    public static final String RENDERED_FOR = PREFIX + "rendered-for";

    /** The pull secrets that we ask for, and that an account had before. They stay when we no longer ask. */
    public static final String OTHERS_PULL_SECRETS = PREFIX + "others-pull-secrets";

    // Annotations on a Namespace.
    public static final String OWNER = "owner";
    public static final String FORMER_OWNER = PREFIX + "former-owner";
    public static final String PROFILE_UID = PREFIX + "profile-uid";
    public static final String ORIGIN = PREFIX + "origin";
    public static final String IMPORT = PREFIX + "import";
    /** The name of the namespace that the other annotations were written on, which tells it from a copy. */
    public static final String NAMESPACE_NAME = PREFIX + "namespace-name";
    /** The deletion policy in force. Unlike the Profile's status, no CRD prunes it. */
    public static final String DELETION_POLICY = PREFIX + "deletion-policy";
    /** The Profile has lost fields to another CRD, and its spec has named no deletion policy since. */
    public static final String FIELDS_LOST = PREFIX + "fields-lost";
    /** This operator created the namespace. The origin does not say so, since Kubeflow's count as created too. */
    public static final String CREATED_BY = PREFIX + "created-by";
    /** The operator's account has been taken out of the bindings that OpenShift's project template made. */
    public static final String REQUESTER_REMOVED = PREFIX + "requester-removed";

    public static final String UNMANAGED_LABELS = PREFIX + "unmanaged-labels";
    /** The further kinds that may have objects of ours here, so that they are pruned after any restart. */
    public static final String KINDS = PREFIX + "kinds";
    /** The create-once objects that have been made. */
    public static final String CREATED_ONCE = PREFIX + "created-once";
    /** The bindings and Istio policies that a class has made. No annotation on one of these can call it a copy. */
    public static final String CLASS_ACCESS = PREFIX + "class-access";

    /** A class once chose Retain; only the Profile itself can undo that. */
    public static final String RETAINED_BY_CLASS = PREFIX + "retained-by-class";

    /** Before a guardrail's name: its last valid spec, to repair it from while the input for it is invalid. */
    public static final String LAST_VALID = PREFIX + "last-valid.";
    /** The class that the Profile has by default. */
    public static final String DEFAULT_CLASS = PREFIX + "default-class";

    /** The users who were added in Kubeflow's dashboard. */
    public static final String CONTRIBUTORS = PREFIX + "contributors";
    /** The quota that a class's budget has granted, and to whom it is charged. */
    public static final String GRANTED = PREFIX + "granted";
    /** What has been asked of a cloud's IAM, and not revoked. */
    public static final String CLOUD_GRANTS = PREFIX + "cloud-grants";
    /** When the namespace of a deleted Profile is to follow it. */
    public static final String PENDING_DELETION = PREFIX + "pending-deletion";
    /** The class, lock and expiry of the deleted Profile whose namespace this one has brought back. */
    public static final String FORMER_TERMS = PREFIX + "former-terms";
    /** Holds a doubt about a deletion once the binding that raised it has gone. */
    public static final String MAYBE_ORPHANED = PREFIX + "maybe-orphaned";
    /** What an imported namespace had, and what we would otherwise have replaced or loosened. */
    public static final String KEPT_AT_IMPORT = PREFIX + "kept-at-import";

    // Annotations on a Profile.
    /** Whoever registered it was not authenticated, so it takes no namespace by its name or its owner's. */
    public static final String REGISTERED = PREFIX + "registered";
    /** Lets a deletion finish without revoking its cloud grants. */
    public static final String ABANDON_CLOUD_GRANTS = PREFIX + "abandon-cloud-grants";
    /** The existing namespace that the Profile waits to be given; no other is made for it. */
    public static final String IMPORT_FROM = PREFIX + "import-from";
    /** See {@link EarlierProfile}. */
    public static final String EARLIER_PROFILE = PREFIX + "earlier-profile";

    /** Set before a deletion that must keep the namespace: {@link #RELEASE_NAMESPACE} or {@link #RELEASE_KEEP_OBJECTS}. */
    public static final String RELEASE = PREFIX + "release";

    public static final String RELEASE_NAMESPACE = "namespace";
    public static final String RELEASE_KEEP_OBJECTS = "keep-objects";

    /** On a ProfileClass. */
    public static final String IS_DEFAULT_CLASS = PREFIX + "is-default-class";
    /** On an OpenShift User: the name of that user's namespace. */
    public static final String USER_NAMESPACE = PREFIX + "namespace";

    private WellKnown() {}

    public static boolean isOurs(String key) {
        return key.startsWith(PREFIX);
    }

    /** The entries of an annotation that holds a comma-separated list. */
    public static Set<String> split(@Nullable String list) {
        Set<String> entries = new TreeSet<>();
        for (String entry : Objects.requireNonNullElse(list, "").split(",", -1)) {
            if (!entry.isBlank()) {
                entries.add(entry.strip());
            }
        }
        return entries;
    }
}
