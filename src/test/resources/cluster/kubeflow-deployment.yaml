# A stand-in for what Kubeflow installs around its controller, with a header and a label of the site's own.
apiVersion: v1
kind: Namespace
metadata: {name: kubeflow}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: profiles-config-h4sh, namespace: kubeflow}
data: {USERID_HEADER: x-user, USERID_PREFIX: "", WORKLOAD_IDENTITY: ""}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: namespace-labels-data-h4sh, namespace: kubeflow}
data: {namespace-labels.yaml: "site: north"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: profiles-deployment, namespace: kubeflow}
spec:
  selector: {matchLabels: {app: profiles}}
  template:
    metadata: {labels: {app: profiles}}
    spec:
      serviceAccountName: profiles-controller-service-account
      volumes: [{name: labels, configMap: {name: namespace-labels-data-h4sh}}]
      containers:
      - {name: kfam, image: kfam}
      - name: manager
        image: profile-controller
        command: [/manager, -userid-header, $(USERID_HEADER), -userid-prefix, $(USERID_PREFIX), -workload-identity, $(WORKLOAD_IDENTITY)]
        envFrom: [{configMapRef: {name: profiles-config-h4sh}}]
        volumeMounts: [{name: labels, mountPath: /etc/profile-controller}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: poddefaults.kubeflow.org}
spec:
  group: kubeflow.org
  scope: Namespaced
  names: {kind: PodDefault, plural: poddefaults}
  versions:
  - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
