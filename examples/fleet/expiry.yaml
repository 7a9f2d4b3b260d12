# A project with an end date, and a guest whose access ends before it. Nothing is deleted at either time.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: survey
spec:
  owner: {kind: User, name: ada@example.test}
  expiresAt: "2035-06-30T00:00:00Z"
  contributors:
  - {kind: User, name: lin@example.test, role: edit, expiresAt: "2035-03-01T00:00:00Z"}
---
# Each Profile of this class expires 90 days after it was created.
apiVersion: kubeflow.org/v1alpha1
kind: ProfileClass
metadata:
  name: trial
spec:
  lifetime: 90d
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: kim-trial
spec:
  className: trial
  owner: {kind: User, name: kim@example.test}
