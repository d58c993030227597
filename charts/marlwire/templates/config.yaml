{{- include "marlwire.check" . }}
{{- $port := (include "marlwire.ports" . | fromJson).service }}
{{- $domain := include "marlwire.domain" . }}
{{- $before := (lookup "v1" "ConfigMap" .Release.Namespace (print .Release.Name "-config")).data | default dict }}
{{- if and (eq (get $before "run") .Values.run) (ne (get $before "experiment.yaml") .Values.experiment) }}
  {{- fail "the experiment has changed: keep it with --reuse-values, or start another run with --set run=NAME" }}
{{- end }}

{{- $book := dict }}
{{- range $host, $services := include "marlwire.hosts" . | fromJson }}
  {{- range $i, $service := $services }}
    {{- $_ := set $book $service.name (printf "%s.%s:%d" $host $domain (add $port $i)) }}
  {{- end }}
{{- end }}

{{- /* An address is followed by the revision that asked for it, so that going back to one is a new wish. */}}
{{- $asked := get $before "seats.yaml" | default "{}" | fromJson }}
{{- $seats := dict }}
{{- range $seat, $given := .Values.seats }}
  {{- $own := printf "%s.%s:%d" (include "marlwire.guestHost" (list $seat $given)) $domain (int $port) }}
  {{- $address := print ($given.address | default $own) " " }}
  {{- $line := get $asked $seat }}
  {{- $_ := set $seats $seat (hasPrefix $address $line | ternary $line (print $address $.Release.Revision)) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "marlwire.metadata" (list . "config") | nindent 2 }}
data:
  run: {{ quote .Values.run }}
  experiment.yaml: {{ toJson .Values.experiment }}
  book.yaml: {{ toJson $book | toJson }}
  seats.yaml: {{ toJson $seats | toJson }}
