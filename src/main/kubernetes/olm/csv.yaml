# What only a person can write. `make bundle` fills in the variables, and adds the APIs, the Deployment and the permissions.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: profile-operator.v${VERSION}
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  annotations:
    capabilities: Basic Install
    categories: AI/Machine Learning,Developer Tools,Security
    containerImage: "${IMAGE}"
    createdAt: "${CREATED_AT}"
    description: Gives each person or team a ready namespace from one Profile, and keeps it in repair.
    repository: "${PROJECT_URL}"
    support: Community
    olm.skipRange: "<${VERSION}"
    operatorframework.io/suggested-namespace: profile-operator
    features.operators.openshift.io/cnf: "false"
    features.operators.openshift.io/cni: "false"
    features.operators.openshift.io/csi: "false"
    features.operators.openshift.io/fips-compliant: "false"
    features.operators.openshift.io/proxy-aware: "false"
    features.operators.openshift.io/tls-profiles: "false"
    features.operators.openshift.io/token-auth-aws: "false"
    features.operators.openshift.io/token-auth-azure: "false"
    features.operators.openshift.io/token-auth-gcp: "false"
spec:
  displayName: Profile Operator
  version: "${VERSION}"
  maturity: alpha
  minKubeVersion: 1.30.0
  keywords: [kubeflow, multi-tenancy, namespace, onboarding, profile, quota, rbac]
  provider:
    name: The profile-operator project
  maintainers:
  - name: The profile-operator project
    email: "${MAINTAINER_EMAIL}"
  links:
  - name: Source and documentation
    url: "${PROJECT_URL}"
  installModes:
  - {type: OwnNamespace, supported: false}
  - {type: SingleNamespace, supported: false}
  - {type: MultiNamespace, supported: false}
  - {type: AllNamespaces, supported: true}
  description: |
    One `Profile` gives a person or a team a namespace with access, quota and service accounts. The operator undoes
    drift, moves access when the owner changes, and says in the Profile's status what is wrong and how to fix it.
    It replaces Kubeflow's profile-controller, and also runs on plain Kubernetes and on OpenShift.

    * Import an existing namespace, with its consent, or remove a Profile and keep its namespace.
    * A `ProfileClass` gives a tier of Profiles its defaults and content.
    * On OpenShift, grant SCCs to service accounts, or have one made for a fixed UID.

    ## After installing

    A bundle cannot carry admission policies. Without them nothing but its own code keeps the operator's account out
    of system namespaces and away from privileged SCCs, so apply `admission-policies.yaml` from the
    [project's release](${PROJECT_URL}):

        kubectl apply -f admission-policies.yaml

    Every setting is an environment variable. Put them in the ConfigMap `profile-operator-settings`, in the operator's
    namespace, before you install: OLM may start the operator for a moment without the Subscription's `spec.config.env`.
    Labels for every namespace go in the ConfigMap `profile-operator-namespace-labels`, as `namespace-labels.yaml`.

    ## Before uninstalling

    Deleting a Profile deletes the namespace that it made, unless its `deletionPolicy` is `Retain`. To remove the
    operator and leave every namespace working, first run:

        profile-operator release --all --keep-objects
