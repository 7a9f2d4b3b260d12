# With the setting namespace.template=<username>-code, the namespace is john-at-example-test-code.
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: john
spec:
  owner: {kind: User, name: john@example.test}
