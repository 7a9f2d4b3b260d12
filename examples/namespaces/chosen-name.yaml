# Needs the setting namespace.allow-user-defined.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: vision
spec:
  owner: {kind: User, name: ada@example.test}
  namespace:
    name: vision-lab
