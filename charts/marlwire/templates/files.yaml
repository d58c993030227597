{{- with .Values.files }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "marlwire.metadata" (list $ "files") | nindent 2 }}
binaryData:
  {{- range $i, $file := . }}
  file-{{ $i }}: {{ quote $file.base64 }}
  {{- end }}
{{- end }}
