environment: {PROFILE_OPERATOR_NAMESPACE_ALLOWED_KEYS: "cost-*,tier", PROFILE_OPERATOR_NAMESPACE_LABELS: tier=fixed}
class:
  metadata: {name: small}
  spec:
    resourceQuotaSpec: {hard: {cpu: 2, pods: 10}}
    maxQuota: {cpu: 16}
    namespace: {labels: {cost-centre: shared, zone: a}, annotations: {contact: <owner>}}
    resources:
    - object: {apiVersion: v1, kind: ConfigMap, metadata: {name: about}, data: {text: "${owner} in ${namespace}, $${HOME}"}}
profile:
  metadata: {name: vision, uid: u-1}
  spec:
    owner: {kind: Group, name: "${profile}: {team}"}
    resourceQuotaSpec: {hard: {cpu: 8}}
    namespace: {labels: {cost-centre: c7, tier: gold}}
