# The accounts default, default-editor, default-viewer and packager each name both pull secrets.
# These fields do not create the Secrets. To have the class copy one into each namespace, see ../classes/gpu-team.yaml.
apiVersion: kubeflow.org/v1alpha1
kind: ProfileClass
metadata:
  name: private-images
spec:
  imagePullSecrets:
  - name: registry
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: packaging
spec:
  className: private-images
  owner: {kind: User, name: ada@example.test}
  serviceAccounts:
  - name: packager
  imagePullSecrets:
  - name: team-registry
