apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: profile-operator
  namespace: profile-operator
  labels:
    app.kubernetes.io/name: profile-operator
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: profile-operator
  endpoints:
  - port: metrics
    path: /q/metrics
