# Installs with OLM v0. Put your catalog image in the CatalogSource.
apiVersion: v1
kind: Namespace
metadata:
  name: profile-operator
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: profile-operator
  namespace: profile-operator
spec:
  displayName: Profile Operator
  sourceType: grpc
  image: registry.example/profile-operator-catalog:latest
  grpcPodConfig:
    securityContextConfig: restricted
---
# No targetNamespaces: the operator serves the whole cluster.
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: profile-operator
  namespace: profile-operator
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: profile-operator
  namespace: profile-operator
spec:
  name: profile-operator
  channel: stable
  source: profile-operator
  sourceNamespace: profile-operator
  config:
    # These win over the ConfigMap profile-operator-settings.
    env:
    - name: PROFILE_OPERATOR_DELETION_POLICY
      value: Retain
