apiVersion: v1
kind: Service
metadata:
  name: profile-operator-metrics
  namespace: profile-operator
  labels:
    app.kubernetes.io/name: profile-operator
spec:
  # An operator that lacks a permission is unready, and that is when its metrics matter most.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: profile-operator
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
