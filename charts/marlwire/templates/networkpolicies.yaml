{{- if .Values.networkPolicy.enabled }}
{{- $ports := include "marlwire.ports" . | fromJson }}
{{- $more := sub (include "marlwire.width" .) 1 }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "marlwire.metadata" (list . "ingress") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "marlwire.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              {{- include "marlwire.selector" . | nindent 14 }}
              marlwire/caller: "true"
      ports:
        - {port: {{ $ports.service }}, endPort: {{ add $ports.service $more }}}
    {{- with .Values.networkPolicy.metricsFrom }}
    - from: {{ toJson . }}
      ports:
        - {port: {{ $ports.metrics }}, endPort: {{ add $ports.metrics $more }}}
    {{- end }}
---
# Someone else's image only answers, unless its seat allows more.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "marlwire.metadata" (list . "egress") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "marlwire.selector" . | nindent 6 }}
      marlwire/egress: "false"
  policyTypes: [Egress]
{{- end }}
