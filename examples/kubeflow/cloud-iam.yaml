# An AWS role for the account default-editor. With the default settings the operator only annotates that account.
# To have it edit the role's trust policy too, set plugins.aws.allowed-roles=arn:aws:iam::111122223333:role/profiles/<profile>
apiVersion: kubeflow.org/v1
kind: Profile
metadata:
  name: genomics
spec:
  owner: {kind: User, name: ada@example.test}
  plugins:
  - kind: AwsIamForServiceAccount
    spec:
      awsIamRole: arn:aws:iam::111122223333:role/profiles/genomics
