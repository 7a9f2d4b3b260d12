# An owner, and three kinds of contributor.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: speech
spec:
  owner: {kind: User, name: ada@example.test}
  contributors:
  - {kind: User, name: Jane.Doe+ml@example.test, role: edit}
  - {kind: Group, name: speech-leads, role: admin}
  - {kind: ServiceAccount, name: reporter, namespace: dashboards, role: view}
