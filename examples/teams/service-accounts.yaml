# An account for workspaces, which may read pods and exec into them, and one for jobs with no permissions.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: studio
spec:
  owner: {kind: User, name: ada@example.test}
  serviceAccounts:
  - name: workspace
    clusterRoles: [profile-workspace-exec, profile-workspace-view]
  - name: nightly
