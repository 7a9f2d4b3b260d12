apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- profiles.kubeflow.org.yaml
- profileclasses.kubeflow.org.yaml
- profilegroups.kubeflow.org.yaml
