# RBAC has no pattern for "profile-uid-*", so the account holds "use" on every SCC, and Kubernetes would let it hand
# that on. This policy lets it hand on only its own SCCs and the allowed ones.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: profile-operator-scc-grants
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [rbac.authorization.k8s.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE, DELETE]
      resources: [clusterroles]
    - apiGroups: [rbac.authorization.k8s.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [roles, rolebindings]
  matchConditions:
  - name: by-the-operator
    expression: >-
      request.userInfo.username.endsWith(':profile-operator')
      && request.userInfo.username.startsWith('system:serviceaccount:')
  variables:
  # Keep this equal to the setting scc.allowed.
  - name: allowed
    expression: "'restricted-v2,nonroot-v2'"
  - name: generated
    expression: "'^profile-uid-[1-9][0-9]*$'"
  - name: kind
    expression: request.kind.kind
  # Only what a write adds is judged, so that a finalizer can be cleared from an object that somebody else widened.
  - name: newRules
    expression: >-
      object == null ? [] : dyn(object).?rules.orValue([]).filter(rule,
      oldObject == null || !(rule in dyn(oldObject).?rules.orValue([])))
  - name: newSubjects
    expression: >-
      dyn(object).?subjects.orValue([]).filter(subject,
      oldObject == null || !(subject in dyn(oldObject).?subjects.orValue([])))
  - name: newLabels
    expression: >-
      object == null ? [] : object.metadata.?labels.orValue({}).filter(key,
      oldObject == null || oldObject.metadata.?labels[?key] != object.metadata.?labels[?key])
  validations:
  - expression: >-
      variables.kind != 'ClusterRole'
      || (request.name.matches(variables.generated)
      && variables.newRules.all(rule, rule.verbs == ['use'] && rule.?resourceNames.orValue([]) == [request.name]
      && rule.apiGroups == ['security.openshift.io'] && rule.resources == ['securitycontextconstraints'])
      && variables.newLabels.all(key, key.startsWith('profiles.kubeflow.org/') || key == 'app.kubernetes.io/managed-by'))
    message: >-
      profile-operator may write only ClusterRoles named profile-uid-N, with only "use" of that SCC and only its own labels
    reason: Forbidden
  - expression: >-
      variables.kind != 'Role'
      || variables.newRules.all(rule,
      !rule.apiGroups.exists(group, group in ['security.openshift.io', '*'])
      || !rule.resources.exists(resource, resource in ['securitycontextconstraints', '*'])
      || !rule.verbs.exists(verb, verb in ['use', '*'])
      || (has(rule.resourceNames) && rule.resourceNames.all(scc,
      scc in variables.allowed.split(',') || scc.matches(variables.generated))))
    message: profile-operator may put in a Role only the use of an allowed SCC or of a profile-uid-N
    reason: Forbidden
  - expression: >-
      variables.kind != 'RoleBinding' || size(variables.newSubjects) == 0 || dyn(object).roleRef.kind == 'Role'
      || dyn(object).roleRef.name.matches(variables.generated)
      || variables.allowed.split(',').exists(scc, dyn(object).roleRef.name == 'system:openshift:scc:' + scc)
      || authorizer.group('rbac.authorization.k8s.io').resource('clusterroles').namespace(request.namespace)
      .name(dyn(object).roleRef.name).check('bind').allowed()
    message: profile-operator may bind only the ClusterRole of an allowed SCC, a profile-uid-N, or one on which it holds "bind"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: profile-operator-scc-grants
spec:
  policyName: profile-operator-scc-grants
  validationActions: [Deny]
