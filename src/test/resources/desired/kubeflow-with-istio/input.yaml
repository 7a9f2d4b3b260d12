environment: {PROFILE_OPERATOR_PRESET: kubeflow, PROFILE_OPERATOR_ISTIO_USERID_PREFIX: "sso:"}
labelsFile: {app.kubernetes.io/part-of: kubeflow-profile}
istio: true
profile:
  metadata: {name: vision, uid: u-1}
  spec:
    owner: {kind: User, name: ada@example.test}
    resourceQuotaSpec: {hard: {cpu: 8}}
    plugins:
    - {kind: AwsIamForServiceAccount, spec: {AWSIAMRole: "arn:aws:iam::1:role/reader"}}
