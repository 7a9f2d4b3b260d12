# A course whose Profiles share 30 pods. These two take 25, so a third gets a namespace only if it asks for 5 or fewer.
apiVersion: kubeflow.org/v1alpha1
kind: ProfileClass
metadata:
  name: course
spec:
  # Every Profile needs a quota for each resource in the budget. This is the default.
  resourceQuotaSpec:
    hard: {pods: "10"}
  budget:
    per: Class
    hard: {pods: "30"}
    maxProfiles: 5
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: course-ada
spec:
  className: course
  owner: {kind: User, name: ada@example.test}
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: course-kim
spec:
  className: course
  owner: {kind: User, name: kim@example.test}
  resourceQuotaSpec:
    hard: {pods: "15"}
