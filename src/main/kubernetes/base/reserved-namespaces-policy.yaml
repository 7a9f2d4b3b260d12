# RBAC cannot say "everywhere except". This keeps the operator's account out of the namespaces that run the cluster.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: profile-operator-reserved-namespaces
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: ["*"]
      apiVersions: ["*"]
      operations: ["*"]
      resources: ["*/*"]
  matchConditions:
  # In any namespace, since under OLM the administrator chooses it.
  - name: by-the-operator
    expression: >-
      request.userInfo.username.endsWith(':profile-operator')
      && request.userInfo.username.startsWith('system:serviceaccount:')
  variables:
  # Keep this equal to the setting namespace.reserved.
  - name: alsoReserved
    expression: "''"
  - name: own
    expression: request.userInfo.username.split(':')[2]
  - name: resource
    expression: request.resource.resource + '.' + request.resource.group
  - name: target
    expression: >-
      variables.resource in ['namespaces.', 'projectrequests.project.openshift.io']
      ? request.?name.orValue('')
      : request.?namespace.orValue('')
  - name: reserved
    expression: >-
      variables.target != ''
      && (variables.target.matches('^(default|kube-.*|openshift|openshift-.*)$')
      || variables.target == variables.own
      || variables.alsoReserved.split(',').exists(glob,
      glob != '' && variables.target.matches('^' + glob.replace('*', '.*') + '$')))
  - name: housekeeping
    expression: >-
      variables.target == variables.own
      && variables.resource in ['leases.coordination.k8s.io', 'servicemonitors.monitoring.coreos.com']
  # Kubernetes keeps the Events of cluster-scoped objects in "default".
  - name: ownEvent
    expression: >-
      variables.target == 'default' && variables.resource == 'events.' && request.operation == 'CREATE'
      && object.involvedObject.?kind.orValue('') in ['Profile', 'ProfileClass']
  validations:
  - expression: "!variables.reserved || variables.housekeeping || variables.ownEvent"
    messageExpression: "'profile-operator may not write to or inside the reserved namespace ' + variables.target"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: profile-operator-reserved-namespaces
spec:
  policyName: profile-operator-reserved-namespaces
  validationActions: [Deny]
