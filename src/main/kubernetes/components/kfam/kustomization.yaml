# Serves Kubeflow's access API in place of its kfam. The port trusts a header: see docs/security.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- rbac.yaml
- service.yaml
- policies.yaml
patches:
- target:
    kind: Deployment
    name: profile-operator
  patch: |-
    - op: add
      path: /spec/template/spec/containers/0/env/-
      value: {name: PROFILE_OPERATOR_KFAM_ENABLED, value: "true"}
    - op: add
      path: /spec/template/spec/containers/0/ports/-
      value: {name: http-kfam, containerPort: 8081}
    # Without a sidecar, no AuthorizationPolicy checks who calls.
    - op: add
      path: /spec/template/metadata/labels/sidecar.istio.io~1inject
      value: "true"
