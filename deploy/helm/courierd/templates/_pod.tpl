{{/* What a node's pod and the migration's have in common. */}}

{{- define "courierd.pod" -}}
automountServiceAccountToken: false
# Kubernetes would make variables of the Services' names, and courierd takes those that begin COURIERD_ for flags.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 7420
  runAsGroup: 7420
  fsGroup: 7420
  # Otherwise each start would go through every stored file.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "courierd.container" -}}
image: {{ required "image is required: build one from deploy/Dockerfile" .Values.image | quote }}
resources: {{- toYaml .Values.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{/* These are variables and not arguments, so that a command run by kubectl exec has them too. */}}
{{- define "courierd.databaseVariables" -}}
- name: COURIERD_DATA
  value: /data
# It is named so that a Secret without it stops the pod, which would otherwise use SQLite.
- name: COURIERD_MYSQL
  valueFrom:
    secretKeyRef:
      name: {{ required "secrets.environment is required: a Secret with COURIERD_MYSQL" .Values.secrets.environment | quote }}
      key: COURIERD_MYSQL
{{- with .Values.mysqlCA }}
- name: COURIERD_MYSQL_CA
  value: {{ quote . }}
{{- end }}
{{- end }}

{{- define "courierd.mounts" -}}
- name: data
  mountPath: /data
- name: tmp
  mountPath: /tmp
{{- if .Values.secrets.certificates }}
- name: certificates
  mountPath: /etc/courierd/certificates
  readOnly: true
{{- end }}
{{- end }}

{{- define "courierd.volumes" -}}
- name: data
  emptyDir: {}
- name: tmp
  emptyDir: {}
{{- with .Values.secrets.certificates }}
- name: certificates
  secret:
    secretName: {{ quote . }}
    defaultMode: 0440
{{- end }}
{{- end }}
