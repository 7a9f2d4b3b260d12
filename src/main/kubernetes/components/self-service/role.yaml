apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: profile-self-service
rules:
- apiGroups: [kubeflow.org]
  resources: [profiles]
  verbs: [get, list, watch, create, update, patch, delete]
