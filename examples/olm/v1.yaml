# Installs with OLM v1. Put your catalog image in the ClusterCatalog.
# Releases of OLM v1 that still require spec.serviceAccount also need an installer account with the bundle's permissions.
apiVersion: v1
kind: Namespace
metadata:
  name: profile-operator
---
apiVersion: olm.operatorframework.io/v1
kind: ClusterCatalog
metadata:
  name: profile-operator
spec:
  source:
    type: Image
    image:
      ref: registry.example/profile-operator-catalog:latest
---
apiVersion: olm.operatorframework.io/v1
kind: ClusterExtension
metadata:
  name: profile-operator
spec:
  namespace: profile-operator
  source:
    sourceType: Catalog
    catalog:
      packageName: profile-operator
      channels: [stable]
