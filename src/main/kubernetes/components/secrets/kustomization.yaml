# Lets a ProfileClass copy Secrets. The operator can then read every Secret in the cluster: see docs/security.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- rbac.yaml
