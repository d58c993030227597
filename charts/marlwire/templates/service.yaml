# Headless: it only gives each ready pod a name, so a runner reaches its own pod without leaving it.
apiVersion: v1
kind: Service
metadata:
  {{- include "marlwire.metadata" (list .) | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "marlwire.selector" . | nindent 4 }}
  ports:
    - {name: tls, port: {{ (include "marlwire.ports" . | fromJson).service }}}
