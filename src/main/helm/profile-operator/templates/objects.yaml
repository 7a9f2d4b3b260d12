{{- /* The preset's and the components' objects, as kustomize gives them, adjusted to the release and its values. */ -}}
{{- $index := .Files.Get "generated/index.yaml" | fromYaml }}
{{- $settings := include "profile-operator.settings" (dict "values" .Values.settings "names" $index.settings) | fromJson }}
{{- $files := get $index.presets .Values.preset }}
{{- range $component, $enabled := .Values.components }}
  {{- if $enabled }}
    {{- $files = concat $files (get $index.components $component) }}
  {{- end }}
{{- end }}
{{- if and .Values.namespaceLabels (ne .Values.preset "kubeflow") }}
  {{- fail "namespaceLabels is for the preset kubeflow; with any other, use settings.namespace.labels" }}
{{- end }}

{{- range $file := uniq $files }}
  {{- $object := $.Files.Get (print "generated/" $file) | fromYaml }}
  {{- $context := dict "object" $object "settings" $settings "index" $index "Values" $.Values "Chart" $.Chart }}
  {{- range prepend (default list $object.subjects) $object.metadata }}
    {{- if .namespace }}
      {{- $_ := set . "namespace" $.Release.Namespace }}
    {{- end }}
  {{- end }}

  {{- if eq $object.kind "CustomResourceDefinition" }}
    {{- /* Deleting a CRD would delete every Profile. */}}
    {{- $_ := set $object.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
  {{- else if eq $object.kind "Deployment" }}
    {{- $_ := include "profile-operator.deployment" $context }}
  {{- else if and $.Values.serviceAccountAnnotations (eq $object.kind "ServiceAccount") }}
    {{- $_ := set $object.metadata "annotations" $.Values.serviceAccountAnnotations }}
  {{- else if eq $object.kind "ValidatingAdmissionPolicy" }}
    {{- $_ := include "profile-operator.policy" $context }}
  {{- else if and (has $object.kind (list "ClusterRole" "Role")) (eq $object.metadata.name "profile-operator") }}
    {{- $_ := include "profile-operator.role" $context }}
  {{- else if has $object.kind (list "ServiceMonitor" "PrometheusRule") }}
    {{- $_ := merge $object.metadata.labels $.Values.monitoring.labels }}
  {{- else if and $.Values.namespaceLabels (eq $object.metadata.name "profile-operator-namespace-labels") }}
    {{- $_ := set $object.data "namespace-labels.yaml" (toYaml $.Values.namespaceLabels) }}
  {{- end }}
---
{{ toYaml $object }}
{{- end }}
