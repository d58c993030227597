{{- /* Two authorities, so that a server's key cannot make calls. Their own keys are not kept. */}}
{{- if not .Values.tls.serverSecret }}
{{- $other := dict "server" "caller" "caller" "server" }}
{{- $data := dict }}
{{- range $end, $_ := $other }}
  {{- $_ := set $data $end (lookup "v1" "Secret" $.Release.Namespace (printf "%s-%s-tls" $.Release.Name $end)).data }}
{{- end }}
{{- if not (and $data.server $data.caller) }}
  {{- $data = dict "server" dict "caller" dict }}
  {{- range $end, $peer := $other }}
    {{- $authority := genCAWithKey (printf "%s %s authority" $.Release.Name $end) 3650 (genPrivateKey "ecdsa") }}
    {{- $names := eq $end "server" | ternary (list (print "*." (include "marlwire.domain" $))) list }}
    {{- $own := genSignedCertWithKey (print "marlwire " $end) nil $names 3650 $authority (genPrivateKey "ecdsa") }}
    {{- $_ := set (get $data $end) "tls.crt" (b64enc $own.Cert) }}
    {{- $_ := set (get $data $end) "tls.key" (b64enc $own.Key) }}
    {{- $_ := set (get $data $peer) "ca.crt" (b64enc $authority.Cert) }}
  {{- end }}
{{- end }}
{{- range $end, $files := $data }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "marlwire.metadata" (list $ $end "tls") | nindent 2 }}
type: kubernetes.io/tls
data:
  {{- toYaml $files | nindent 2 }}
{{- end }}
{{- end }}
