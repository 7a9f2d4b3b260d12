sccApi: true
class:
  metadata: {name: broken}
  spec:
    resources:
    - object: {apiVersion: v1, kind: Namespace, metadata: {name: extra}}
    - object: {apiVersion: v1, kind: ConfigMap, metadata: {name: about}, data: {text: "${user}"}}
profile:
  metadata: {name: lab, uid: u-1}
  spec:
    owner: {kind: User, name: ada@example.test}
    resourceQuotaSpec: {hard: {memory: 8gi}}
    contributors: [{kind: User, name: kim, role: boss}]
    namespace: {name: other, labels: {openshift.io/run-level: "0"}}
    serviceAccounts: [{name: job, clusterRoles: [cluster-admin]}]
    securityContextConstraints: [{runAsUser: 0}, {name: privileged}]
    plugins: [{kind: NoSuchPlugin}]
