# Apart from the base, because the kubeflow overlay must not own the namespace that it runs in.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
