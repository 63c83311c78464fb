# Helm waits for this before it changes any node. If it fails, the nodes stay as they were.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "courierd.name" . }}-migrate
  labels: {{- include "courierd.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # One that has failed is kept, for its log.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  # A migration gives way to a long transaction, and goes on with what is left when it is run again.
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- include "courierd.labels" . | nindent 8 }}
        app.kubernetes.io/component: migration
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "courierd.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migrate
          {{- include "courierd.container" . | nindent 10 }}
          args: [migrate]
          env: {{- include "courierd.databaseVariables" . | nindent 12 }}
          volumeMounts: {{- include "courierd.mounts" . | nindent 12 }}
      volumes: {{- include "courierd.volumes" . | nindent 8 }}
