# docs/monitoring.md says what to do about each alert.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: profile-operator
  namespace: profile-operator
  labels:
    app.kubernetes.io/name: profile-operator
spec:
  groups:
  - name: profile-operator
    rules:
    - alert: ProfileOperatorDown
      expr: (max(profile_operator_leader) or vector(0)) < 1
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: No replica of profile-operator is leading, so access is neither given nor taken away.
    - alert: ProfileRevocationPending
      expr: max(profile_operator_revocation_pending_seconds) > 120
      for: 1m
      labels:
        severity: critical
      annotations:
        summary: Somebody may have kept access for {{ $value | humanizeDuration }} after it was taken out of a Profile.
    - alert: ProfileOperatorMissingPermissions
      expr: max by (scope) (profile_operator_missing_permissions) > 0
      for: 10m
      labels:
        severity: warning
      annotations:
        summary: profile-operator lacks permissions in scope {{ $labels.scope }}.
    - alert: ProfilesStalled
      expr: sum by (reason) (profile_operator_profiles{state="stalled", reason!~"Locked|Expired"}) > 0
      for: 30m
      labels:
        severity: warning
      annotations:
        summary: "{{ $value }} Profiles wait for somebody to fix {{ $labels.reason }}."
    - alert: ProfilesNotConverging
      expr: sum by (reason) (profile_operator_profiles{state="reconciling"}) > 0
      for: 30m
      labels:
        severity: warning
      annotations:
        summary: "{{ $value }} Profiles are still being retried, with reason {{ $labels.reason }}."
    - alert: ProfileNamespacesPendingDeletion
      expr: max(profile_operator_pending_deletions) > 4
      for: 1m
      labels:
        severity: warning
      annotations:
        summary: "{{ $value }} namespaces will be deleted unless their Profiles come back."
    - alert: ProfileCloudIamFailing
      expr: max(profile_operator_cloud_failures) > 0
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: "{{ $value }} grants or revocations are refused by a cloud, or not answered."
    - alert: ProfileOperatorBacklog
      expr: max(profile_operator_queue_depth) > 100
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: "{{ $value }} Profiles are waiting for their turn."
    - alert: ProfileOperatorApiErrors
      expr: >-
        (1 - sum(rate(profile_operator_api_requests_total{code=~"[1-4]..", code!="429"}[5m]))
        / sum(rate(profile_operator_api_requests_total[5m]))) > 0.1
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: "{{ $value | humanizePercentage }} of profile-operator's requests fail or are throttled."
    - alert: ProfileOperatorConstantDrift
      expr: sum by (kind) (rate(profile_operator_drift_repairs_total[10m])) > 0.05
      for: 30m
      labels:
        severity: warning
      annotations:
        summary: Something keeps changing the {{ $labels.kind }} objects that profile-operator manages.
    - alert: ProfileOperatorLabelsFileInvalid
      expr: min(profile_operator_labels_file_valid) < 1
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: The namespace labels file cannot be read, so the last good labels stay in force.
