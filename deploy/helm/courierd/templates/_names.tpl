{{/* What begins each object's name. It leaves room for a suffix within 63 characters. */}}
{{- define "courierd.name" -}}
{{- $name := contains "courierd" .Release.Name | ternary .Release.Name (printf "%s-courierd" .Release.Name) -}}
{{- $name | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "courierd.labels" -}}
app.kubernetes.io/name: courierd
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The pods that serve, and not the migration's. */}}
{{- define "courierd.nodeLabels" -}}
{{ include "courierd.labels" . }}
app.kubernetes.io/component: node
{{- end }}
