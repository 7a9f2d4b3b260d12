# Deleting this Profile takes its access away, and keeps the namespace with its data.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: archive
spec:
  owner: {kind: User, name: ada@example.test}
  deletionPolicy: Retain
