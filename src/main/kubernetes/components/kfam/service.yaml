# The dashboard calls profiles-kfam.kubeflow.
apiVersion: v1
kind: Service
metadata:
  name: profiles-kfam
  namespace: profile-operator
  labels:
    app.kubernetes.io/name: profile-operator-kfam
spec:
  selector:
    app.kubernetes.io/name: profile-operator
  ports:
  - name: http-kfam
    port: 8081
    targetPort: http-kfam
