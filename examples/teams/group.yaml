# The members of the group also get access by their user names, which is all that Kubeflow's dashboard and Istio see.
apiVersion: kubeflow.org/v1alpha1
kind: ProfileGroup
metadata:
  name: robotics-team
spec:
  # The group's name as the cluster authenticates it. Without this field it is the object's name.
  groupName: "oidc:Robotics Team"
  members: [kim@example.test, lin@example.test]
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: robotics
spec:
  owner: {kind: User, name: ada@example.test}
  contributors:
  - {kind: Group, name: "oidc:Robotics Team", role: edit}
