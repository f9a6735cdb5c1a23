{{/* The labels by which all the pods of a release are selected. */}}
{{- define "citebus.selector" -}}
app.kubernetes.io/name: citebus
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Each service's own values over the defaults, as YAML. */}}
{{- define "citebus.services" -}}
{{- $all := dict }}
{{- range $name, $own := .Values.services }}
{{- $_ := set $all $name (mergeOverwrite (deepCopy $.Values.defaults) (deepCopy $own)) }}
{{- end }}
{{- toYaml $all }}
{{- end }}

{{/* A setting's value as text. JSON keeps a large number from being written with an exponent. */}}
{{- define "citebus.value" -}}
{{- if kindIs "string" . }}{{ . | quote }}{{ else }}{{ toJson . | quote }}{{ end }}
{{- end }}

{{/* The settings of every service. */}}
{{- define "citebus.settings" -}}
{{- $derived := dict }}
{{- if .Values.ingress.enabled }}
{{- $scheme := ternary "https" "http" (ne .Values.ingress.tlsSecret "") }}
{{- $_ := set $derived "CITEBUS_PUBLIC_URL" (printf "%s://%s" $scheme .Values.ingress.host) }}
{{- end }}
{{- if .Values.natsTls.secret }}
{{- $_ := set $derived "CITEBUS_NATS__CA_FILE" "/nats-tls/ca.crt" }}
{{- if .Values.natsTls.clientCertificate }}
{{- $_ := set $derived "CITEBUS_NATS__CERT_FILE" "/nats-tls/tls.crt" }}
{{- $_ := set $derived "CITEBUS_NATS__KEY_FILE" "/nats-tls/tls.key" }}
{{- end }}
{{- end }}
{{- range $name, $value := mergeOverwrite $derived (deepCopy .Values.settings) }}
{{ $name }}: {{ include "citebus.value" $value }}
{{- end }}
{{- end }}
