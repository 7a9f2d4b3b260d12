# What every overlay installs. Each adds the permissions that its settings need.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../crds
- service-account.yaml
- deployment.yaml
- metrics-service.yaml
- workspace-roles.yaml
- reserved-namespaces-policy.yaml
