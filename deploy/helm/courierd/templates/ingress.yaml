{{- $name := include "courierd.name" . }}
{{- if and .Values.ingress.http.host (eq .Values.ingress.http.host .Values.ingress.grpc.host) }}
  {{- fail "ingress.http.host and ingress.grpc.host must differ" }}
{{- end }}
{{- /* There are two, since a controller takes the backend's protocol from the annotations of a whole Ingress. */}}
{{- range $port := list "http" "grpc" }}
{{- $ingress := get $.Values.ingress $port }}
{{- if $ingress.host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}-{{ $port }}
  labels: {{- include "courierd.labels" $ | nindent 4 }}
  {{- with $ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $.Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        paths:
          {{- if eq $port "http" }}
          - path: /metrics
            pathType: Prefix
            backend:
              service:
                name: {{ $name }}-nowhere
                port: {name: http}
          {{- end }}
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ $name }}
                port: {name: {{ $port }}}
{{- end }}
{{- end }}
{{- if .Values.ingress.http.host }}
---
# /metrics needs no token, and an Ingress cannot refuse a path. So that one leads to this Service, which has no pods.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-nowhere
  labels: {{- include "courierd.labels" . | nindent 4 }}
spec:
  ports:
    - name: http
      port: 80
{{- end }}
