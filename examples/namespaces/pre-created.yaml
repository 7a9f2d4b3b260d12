# With the pre-created overlay, a Profile finds its owner's namespace by Eclipse Che's labels and annotations, whatever its name.
apiVersion: v1
kind: Namespace
metadata:
  name: lin-che-x7k2p9
  labels:
    app.kubernetes.io/part-of: che.eclipse.org
    app.kubernetes.io/component: workspaces-namespace
  annotations:
    che.eclipse.org/username: lin@example.test
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: lin
spec:
  owner: {kind: User, name: lin@example.test}
