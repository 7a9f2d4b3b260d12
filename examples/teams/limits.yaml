# A quota for the namespace, and defaults and a ceiling for each container.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: thrifty
spec:
  owner: {kind: User, name: ada@example.test}
  resourceQuotaSpec:
    hard: {cpu: "8", memory: 32Gi}
  limitRangeSpec:
    limits:
    - type: Container
      defaultRequest: {cpu: 100m}
      default: {cpu: "1"}
      max: {cpu: "4"}
