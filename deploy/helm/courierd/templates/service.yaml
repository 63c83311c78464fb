apiVersion: v1
kind: Service
metadata:
  name: {{ include "courierd.name" . }}
  labels: {{- include "courierd.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "courierd.nodeLabels" . | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.ports.grpc }}
      targetPort: grpc
      appProtocol: kubernetes.io/h2c
    - name: http
      port: {{ .Values.ports.http }}
      targetPort: http
      appProtocol: http
