# Lets the operator make an SCC for a Profile that asks for a fixed UID, and confines that permission.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- rbac.yaml
- constraints-policy.yaml
- grants-policy.yaml
