{{- if .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "courierd.name" . }}
  labels: {{- merge (include "courierd.labels" . | fromYaml) .Values.monitoring.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "courierd.nodeLabels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      interval: 15s
      # The rules and the dashboard rely on this name.
      relabelings:
        - {action: replace, targetLabel: job, replacement: courierd}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "courierd.name" . }}
  labels: {{- merge (include "courierd.labels" . | fromYaml) .Values.monitoring.labels | toYaml | nindent 4 }}
{{- /* A chart can read only its own folder. task generate copies deploy/alerts.yml there, and a test compares them. */}}
spec: {{- .Files.Get "alerts.yml" | nindent 2 }}
{{- end }}
