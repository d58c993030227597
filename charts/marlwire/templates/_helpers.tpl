{{/* The labels that select a release's pods. */}}
{{- define "marlwire.selector" -}}
app.kubernetes.io/name: marlwire
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The name and labels of an object. Takes the root and what follows the release's name. */}}
{{- define "marlwire.metadata" -}}
{{- $ := first . -}}
name: {{ prepend (rest .) $.Release.Name | join "-" | quote }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "marlwire.selector" $ | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{/* Every pod that serves is HOST.DOMAIN, so that one certificate also fits the pods of later swaps. */}}
{{- define "marlwire.domain" -}}
{{ .Release.Name }}.{{ .Release.Namespace }}.svc
{{- end }}

{{/* The first port of each kind in a pod. */}}
{{- define "marlwire.ports" -}}
{"service": 17000, "health": 18000, "metrics": 19000}
{{- end }}

{{/* The services of the hub and of each site that has any, by host, as JSON. */}}
{{- define "marlwire.hosts" -}}
{{- $hosts := dict "hub" .Values.hub -}}
{{- range $i, $site := .Values.sites -}}
  {{- if $site.services }}{{ $_ := set $hosts (printf "site-%d" $i) $site.services }}{{ end -}}
{{- end -}}
{{ toJson $hosts }}
{{- end }}

{{/* The most services in one pod. */}}
{{- define "marlwire.width" -}}
{{- $most := 1 -}}
{{- range include "marlwire.hosts" . | fromJson }}{{ $most = max $most (len .) }}{{ end -}}
{{ $most }}
{{- end }}

{{/* The host of someone else's image. Takes the seat and its values: any change makes another pod. */}}
{{- define "marlwire.guestHost" -}}
seat-{{ toJson . | sha256sum | trunc 8 }}
{{- end }}

{{/* A container's argument, in which Kubernetes expands nothing. */}}
{{- define "marlwire.literal" -}}
{{ replace "$" "$$" . | toJson }}
{{- end }}

{{/* Stops at values that the schema cannot judge. */}}
{{- define "marlwire.check" -}}
{{- if not (regexMatch "^[a-z][-a-z0-9]{0,39}$" .Release.Name) -}}
  {{- fail "the release's name is part of host names: a letter, then up to 39 letters, digits or dashes" -}}
{{- end -}}
{{- if ne (empty .Values.tls.serverSecret) (empty .Values.tls.callerSecret) -}}
  {{- fail "give both tls.serverSecret and tls.callerSecret, or neither" -}}
{{- end -}}
{{- $names := list -}}
{{- range .Values.sites }}{{ $names = append $names .seat }}{{ end -}}
{{- range $seat, $given := .Values.seats -}}
  {{- if not (has $seat $names) -}}
    {{- fail (printf "unknown seat %q; the seats are %s" $seat (join ", " $names)) -}}
  {{- end -}}
  {{- if eq (empty $given.image) (empty $given.address) -}}
    {{- fail (printf "seats.%s needs an image or an address, and not both" $seat) -}}
  {{- end -}}
{{- end -}}
{{- end }}
