# Kubeflow's default policy admits only its own namespace, and Prometheus runs in another.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: profile-operator-metrics
  namespace: profile-operator
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: profile-operator
  policyTypes: [Ingress]
  ingress:
  - ports:
    - port: metrics
