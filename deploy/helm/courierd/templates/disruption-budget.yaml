apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "courierd.name" . }}
  labels: {{- include "courierd.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  # While the database is down no node is ready, which would otherwise stop every machine from being drained.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "courierd.nodeLabels" . | nindent 6 }}
