{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "marlwire.metadata" (list .) | nindent 2 }}
    {{- with .Values.podMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "marlwire.selector" . | nindent 6 }}
  podMetricsEndpoints:
    {{- range until (include "marlwire.width" . | int) }}
    - port: metrics-{{ . }}
      interval: {{ quote $.Values.podMonitor.interval }}
      relabelings:
        - {targetLabel: run, replacement: "{{ $.Release.Name }}/{{ $.Values.run }}"}
    {{- end }}
{{- end }}
