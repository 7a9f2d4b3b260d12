apiVersion: v1
kind: ServiceAccount
metadata:
  name: profile-operator
  namespace: profile-operator
