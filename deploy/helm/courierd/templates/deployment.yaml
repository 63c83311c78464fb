{{- if eq (empty .Values.files.s3) (empty .Values.files.claim) }}
  {{- fail "exactly one of files.s3 and files.claim is required, since every node must see every file" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "courierd.name" . }}
  labels: {{- include "courierd.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  # One node at a time, and only once its replacement has been ready for long enough to have found its peers.
  minReadySeconds: 10
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels: {{- include "courierd.nodeLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "courierd.nodeLabels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "courierd.pod" . | nindent 6 }}
      # After the sleep comes SIGTERM, at which a node hands its cities over and ends its streams.
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 20 }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "courierd.nodeLabels" $ | nindent 14 }}
        {{- end }}
      containers:
        - name: courierd
          {{- include "courierd.container" . | nindent 10 }}
          args:
            - serve
            {{- include "courierd.flags" . | trim | nindent 12 }}
          envFrom:
            - secretRef:
                name: {{ quote .Values.secrets.environment }}
          env:
            {{- include "courierd.databaseVariables" . | nindent 12 }}
            - name: COURIERD_KEY_FILE
              value: /etc/courierd/key/token.key
            {{- with .Values.files.s3 }}
            {{- if regexMatch "://[^/]*@" . }}
              {{- fail "files.s3 may be secret; put AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the Secret that secrets.environment names" }}
            {{- end }}
            - name: COURIERD_S3
              value: {{ quote . }}
            {{- end }}
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            {{- range $name, $port := .Values.ports }}
            - name: {{ $name }}
              containerPort: {{ $port }}
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          # It asks nothing of the database, whose outage no restart would mend.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
          lifecycle:
            preStop:
              sleep:
                seconds: {{ .Values.drainSeconds }}
          volumeMounts:
            {{- include "courierd.mounts" . | nindent 12 }}
            - name: key
              mountPath: /etc/courierd/key
              readOnly: true
            {{- if .Values.files.claim }}
            - name: files
              mountPath: /data/files
            {{- end }}
      volumes:
        {{- include "courierd.volumes" . | nindent 8 }}
        - name: key
          secret:
            secretName: {{ required "secrets.signingKey is required: a Secret with token.key" .Values.secrets.signingKey | quote }}
            defaultMode: 0440
            items:
              - {key: token.key, path: token.key}
        {{- with .Values.files.claim }}
        - name: files
          persistentVolumeClaim:
            claimName: {{ quote . }}
        {{- end }}
