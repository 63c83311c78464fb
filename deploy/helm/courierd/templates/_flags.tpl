{{/* The arguments of courierd serve. Whoever may list pods can read them, so one that may be secret is refused. */}}
{{- define "courierd.flags" -}}
{{- $secretFlags := "^(mysql|mysql-replica|etcd-user|amqp|smtp|amap|alert-url)$|secret|token|password" -}}
{{- $otherValues := dict
  "etcd" "etcd" "mysql-ca" "mysqlCA" "s3" "files.s3" "data" "files.claim" "key-file" "secrets.signingKey"
  "grpc-addr" "ports.grpc" "http-addr" "ports.http" "peer-addr" "ports.peer" "advertise-addr" "ports.peer"
  "tls-cert" "ingress" "tls-key" "ingress" -}}
{{- range $name, $value := .Values.flags }}
  {{- if hasKey $otherValues $name }}
    {{- fail (printf "flags.%s cannot be set; use the value %s" $name (get $otherValues $name)) }}
  {{- end }}
{{- end }}

{{- if not .Values.etcd }}
  {{- fail "etcd is required: a list of its members' URLs" }}
{{- end }}
{{- $flags := dict
  "etcd" .Values.etcd
  "grpc-addr" (printf ":%d" (int .Values.ports.grpc))
  "http-addr" (printf ":%d" (int .Values.ports.http)) }}
{{- /* Nodes call each other by address, so a link needs neither DNS nor a pod that is ready. Brackets suit IPv4 too. */}}
{{- $_ := set $flags "peer-addr" (printf "[$(POD_IP)]:%d" (int .Values.ports.peer)) }}
{{- with .Values.ingress.http.host }}
  {{- $_ := set $flags "public-url" (printf "https://%s" .) }}
{{- end }}

{{- range $name, $value := mergeOverwrite $flags .Values.flags }}
  {{- $text := include "courierd.flagValue" $value }}
  {{- if or (regexMatch $secretFlags $name) (regexMatch "://[^/]*@" $text) }}
    {{- $variable := printf "COURIERD_%s" ($name | upper | replace "-" "_") }}
    {{- fail (printf "--%s may be secret; put %s in the Secret that secrets.environment names" $name $variable) }}
  {{- end }}
- {{ printf "--%s=%s" $name $text | quote }}
{{- end }}
{{- end }}

{{- define "courierd.flagValue" -}}
{{- if kindIs "string" . }}
  {{- . }}
{{- else if kindIs "slice" . }}
  {{- join "," . }}
{{- else }}
  {{- /* Printed plainly, a million would be 1e+06. */}}
  {{- toJson . }}
{{- end }}
{{- end }}
