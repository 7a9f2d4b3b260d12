# Nothing is made or repaired until suspend is removed. Access is still taken away.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: paused
spec:
  owner: {kind: User, name: ada@example.test}
  suspend: true
