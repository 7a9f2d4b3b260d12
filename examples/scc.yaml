# On OpenShift, with the `openshift` overlay. On other clusters the requests are skipped, and a condition says so.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: build
spec:
  owner: {kind: User, name: ada@example.test}
  serviceAccounts:
  - name: nexus
  securityContextConstraints:
  # The operator makes the SCC profile-uid-200, for an image that runs only as that UID.
  - {runAsUser: 200, serviceAccounts: [nexus]}
  # One of OpenShift's own SCCs, for default-editor.
  - {name: nonroot-v2}
