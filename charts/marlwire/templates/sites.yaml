{{- $ports := include "marlwire.ports" . | fromJson }}
{{- range $host, $services := include "marlwire.hosts" . | fromJson }}

{{- /* The plan of each container, and the containers that hold a runner. */}}
{{- $plans := dict }}
{{- $callers := list }}
{{- range $i, $service := $services }}
  {{- $entry := dict "name" .name "role" .role "host" "0.0.0.0" "port" (add $ports.service $i) "tls" true }}
  {{- if .ownCode }}{{ $_ := set $entry "own_code" .ownCode }}{{ end }}
  {{- if and (eq .role "agent") (not (hasSuffix ".initial" .name)) }}{{ $_ := set $entry "seat" .name }}{{ end }}
  {{- $name := eq .role "partner-model" | ternary (printf "partner-model-%d" $i) .role }}
  {{- if $.Values.pack }}{{ $name = "packed" }}{{ end }}
  {{- $_ := set $plans $name (append (get $plans $name | default list) $entry) }}
  {{- if eq .role "runner" }}{{ $callers = append $callers $name }}{{ end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "marlwire.metadata" (list $ $host) | nindent 2 }}
spec:
  {{- include "marlwire.onePod" (list $ $host "site") | nindent 2 }}
        marlwire/caller: {{ not (empty $callers) | quote }}
      annotations:
        marlwire/files: {{ toJson $.Values.files | sha256sum | quote }}
    spec:
      {{- include "marlwire.pod" (list $) | nindent 6 }}
      {{- include "marlwire.serving" (list $ $host) | nindent 6 }}
      containers:
        {{- range $i, $name := keys $plans | sortAlpha }}
        {{- $plan := get $plans $name }}
        - name: {{ $name }}
          {{- include "marlwire.container" (list $ (ternary "packed" (first $plan).role $.Values.pack)) | nindent 10 }}
          args:
            - serve
            - {{ include "marlwire.literal" (print "--plan=" (toJson $plan)) }}
            - --tls=/tls/server
            {{- if has $name $callers }}
            - --caller-tls=/tls/caller
            {{- end }}
            - --health-port={{ add $ports.health $i }}
            - --metrics-port={{ add $ports.metrics $i }}
          ports:
            {{- range $plan }}
            - {containerPort: {{ .port }}}
            {{- end }}
            - {containerPort: {{ add $ports.metrics $i }}, name: metrics-{{ $i }}}
          {{- include "marlwire.probes" (add $ports.health $i) | nindent 10 }}
          volumeMounts:
            - {name: server-tls, mountPath: /tls/server, readOnly: true}
            {{- if has $name $callers }}
            - {name: caller-tls, mountPath: /tls/caller, readOnly: true}
            {{- end }}
            {{- include "marlwire.fileMounts" (list $ $name) | nindent 12 }}
        {{- end }}
      volumes:
        {{- include "marlwire.tlsVolume" (list $ "server") | nindent 8 }}
        {{- if $callers }}
        {{- include "marlwire.tlsVolume" (list $ "caller") | nindent 8 }}
        {{- end }}
        {{- include "marlwire.fileVolumes" $ | nindent 8 }}
{{- end }}
