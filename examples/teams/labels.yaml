# Needs the setting namespace.allowed-keys=cost-centre,example.test/*
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: billed
spec:
  owner: {kind: User, name: ada@example.test}
  namespace:
    labels: {cost-centre: c7}
    annotations: {example.test/contact: ada@example.test}
