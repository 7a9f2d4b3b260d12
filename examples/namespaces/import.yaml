# Imports a namespace from Git. The consent is on the Namespace, where only an administrator can put it.
apiVersion: v1
kind: Namespace
metadata:
  name: forecasts
  annotations:
    profiles.kubeflow.org/import: forecasts
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: forecasts
  annotations:
    # Wait for this namespace, and never make one.
    profiles.kubeflow.org/import-from: forecasts
spec:
  owner: {kind: User, name: ada@example.test}
