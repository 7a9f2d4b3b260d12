# The labels of every Profile's namespace. An empty value removes a label.
app.kubernetes.io/part-of: kubeflow-profile
katib.kubeflow.org/metrics-collector-injection: enabled
pipelines.kubeflow.org/enabled: "true"
pod-security.kubernetes.io/enforce: baseline
serving.kubeflow.org/inferenceservice: enabled
