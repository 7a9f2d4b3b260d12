# The tier of every Profile that names no class: a small quota, defaults for containers, and no traffic from other tenants.
apiVersion: kubeflow.org/v1alpha1
kind: ProfileClass
metadata:
  name: small
  annotations:
    profiles.kubeflow.org/is-default-class: "true"
spec:
  resourceQuotaSpec:
    hard: {requests.cpu: "2", requests.memory: 8Gi, requests.storage: 20Gi, pods: "20"}
  # A Profile may raise its own quota, up to this.
  maxQuota: {requests.cpu: "8", requests.memory: 32Gi, requests.storage: 100Gi, pods: "50"}
  limitRangeSpec:
    limits:
    - type: Container
      default: {cpu: "1", memory: 1Gi}
      defaultRequest: {cpu: 100m, memory: 256Mi}
  namespace:
    labels:
      pod-security.kubernetes.io/enforce: baseline
  networkIsolation: true
  systemNamespaces: [monitoring]
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: sandbox
spec:
  owner: {kind: User, name: ada@example.test}
  resourceQuotaSpec:
    hard: {requests.cpu: "4"}
