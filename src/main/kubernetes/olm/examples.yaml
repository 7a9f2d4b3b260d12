# What the console's form starts from. Each becomes Ready unchanged.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: example-team
spec:
  owner:
    kind: Group
    name: example-team
  resourceQuotaSpec:
    hard:
      pods: "20"
  deletionPolicy: Retain
---
apiVersion: kubeflow.org/v1alpha1
kind: ProfileClass
metadata:
  name: example-tier
spec:
  maxQuota:
    pods: "50"
    requests.storage: 100Gi
---
apiVersion: kubeflow.org/v1alpha1
kind: ProfileGroup
metadata:
  name: example-team
spec:
  members:
  - ada@example.test
