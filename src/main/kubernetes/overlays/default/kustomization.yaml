# For Kubernetes and OpenShift alike.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../namespace
- ../../base
- rbac.yaml
