# A Profile as Kubeflow's own controller takes it.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: vision
spec:
  owner:
    kind: User
    name: ada@example.test
  resourceQuotaSpec:
    hard:
      cpu: "8"
      memory: 32Gi
