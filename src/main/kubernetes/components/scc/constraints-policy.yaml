# The operator's account may write only SCCs named profile-uid-N that are as strict as restricted-v2, but for UID N.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: profile-operator-scc-constraints
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [security.openshift.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE, DELETE]
      resources: [securitycontextconstraints]
  matchConditions:
  - name: by-the-operator
    expression: >-
      request.userInfo.username.endsWith(':profile-operator')
      && request.userInfo.username.startsWith('system:serviceaccount:')
  variables:
  # A deletion, or a change of metadata alone, allows no pod anything new.
  - name: sameBody
    expression: object == null || (oldObject != null && object.metadata.generation == oldObject.metadata.generation)
  # The fields that are set. An SCC spells "none" as null, as [] or by absence.
  - name: given
    expression: >-
      dyn(object).filter(field, dyn(object)[field] != null && dyn(object)[field] != [])
  validations:
  - expression: request.name.matches('^profile-uid-[1-9][0-9]*$')
    message: profile-operator may write only SCCs named profile-uid-N, where N is not 0
    reason: Forbidden
  - expression: >-
      variables.sameBody
      || (object.runAsUser.type == 'MustRunAs' && request.name == 'profile-uid-' + string(object.runAsUser.uid)
      && object.fsGroup.type == 'MustRunAs'
      && object.fsGroup.?ranges.orValue([]).all(r, r.min == object.runAsUser.uid && r.max == object.runAsUser.uid)
      && object.seLinuxContext.type == 'MustRunAs' && !has(object.seLinuxContext.seLinuxOptions))
    message: the SCC must fix the UID and fsGroup that its name gives, and keep the namespace's SELinux context
    reason: Forbidden
  - expression: >-
      variables.sameBody
      || ([object.allowPrivilegedContainer, object.allowPrivilegeEscalation, object.allowHostDirVolumePlugin,
      object.allowHostIPC, object.allowHostNetwork, object.allowHostPID, object.allowHostPorts].all(allowed, allowed == false)
      && !('defaultAllowPrivilegeEscalation' in variables.given && object.defaultAllowPrivilegeEscalation)
      && 'ALL' in object.requiredDropCapabilities
      && (!('allowedCapabilities' in variables.given) || object.allowedCapabilities == ['NET_BIND_SERVICE'])
      && !variables.given.exists(field, field in ['defaultAddCapabilities', 'allowedUnsafeSysctls', 'allowedFlexVolumes'])
      && object.seccompProfiles == ['runtime/default']
      && object.volumes.all(volume, volume in
      ['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim', 'projected', 'secret']))
    message: the SCC must allow no privilege, capability, volume or host access beyond restricted-v2
    reason: Forbidden
  - expression: >-
      variables.sameBody
      || (!('users' in variables.given) && !('groups' in variables.given)
      && (!('priority' in variables.given) || object.priority == 0))
    message: the SCC must have no users, groups or priority
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: profile-operator-scc-constraints
spec:
  policyName: profile-operator-scc-constraints
  validationActions: [Deny]
