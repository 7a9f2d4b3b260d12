apiVersion: apps/v1
kind: Deployment
metadata:
  name: profile-operator
  namespace: profile-operator
spec:
  template:
    spec:
      containers:
      - name: operator
        env:
        - name: PROFILE_OPERATOR_NAMESPACE_STRATEGY
          value: pre-created
        - name: PROFILE_OPERATOR_NAMESPACE_IMPORT_BY_OWNER
          value: "true"
