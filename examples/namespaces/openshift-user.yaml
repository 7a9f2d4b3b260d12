# On OpenShift, an annotation on the owner's User names the project in place of the template.
apiVersion: user.openshift.io/v1
kind: User
metadata:
  name: grace
  annotations:
    profiles.kubeflow.org/namespace: compilers
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: grace
spec:
  owner: {kind: User, name: grace}
