# Nobody has access and no new pod starts, until locked is false or removed. Ready is false, with the reason Locked.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: on-hold
spec:
  owner: {kind: User, name: ada@example.test}
  locked: true
