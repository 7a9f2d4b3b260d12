# The default overlay, which may also make SCCs for a fixed UID.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../default
components:
- ../../components/scc
