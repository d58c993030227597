{{- /* Someone else's images: those that `seats` names, and each earlier one that ever became ready.
       Helm cannot know when a newcomer has taken over, and PSRO goes on asking earlier members. */}}
{{- $ports := include "marlwire.ports" . | fromJson }}
{{- $guests := list }}
{{- range $seat, $given := .Values.seats }}
  {{- if $given.image }}{{ $guests = append $guests (list $seat $given | toJson) }}{{ end }}
{{- end }}
{{- range (lookup "apps/v1" "Deployment" .Release.Namespace "").items }}
  {{- $guest := dig "metadata" "annotations" "marlwire/guest" "" . }}
  {{- $ours := eq (dig "metadata" "labels" "app.kubernetes.io/instance" "" .) $.Release.Name }}
  {{- /* One that is rolling out again, for a new sidecar, may well be in use. */}}
  {{- $served := gt (dig "metadata" "annotations" "deployment.kubernetes.io/revision" "1" . | atoi) 1 }}
  {{- range dig "status" "conditions" list . }}
    {{- $served = or $served (eq .reason "NewReplicaSetAvailable") }}
  {{- end }}
  {{- if and $guest $ours $served }}{{ $guests = append $guests $guest }}{{ end }}
{{- end }}

{{- range $guest := uniq $guests }}
{{- $seat := fromJsonArray $guest | first }}
{{- $given := fromJsonArray $guest | last }}
{{- $host := include "marlwire.guestHost" (list $seat $given) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "marlwire.metadata" (list $ $host) | nindent 2 }}
  annotations:
    marlwire/guest: {{ toJson $guest }}
spec:
  {{- include "marlwire.onePod" (list $ $host "guest") | nindent 2 }}
        marlwire/egress: {{ $given.egress | default false | quote }}
    spec:
      {{- include "marlwire.pod" (prepend ($given.pullSecrets | default list) $) | nindent 6 }}
      {{- include "marlwire.serving" (list $ $host) | nindent 6 }}
      containers:
        - name: agent
          image: {{ quote $given.image }}
          imagePullPolicy: {{ $given.pullPolicy | default "IfNotPresent" }}
          {{- range $key, $value := pick $given "command" "args" "env" }}
          {{ $key }}: {{ toJson $value }}
          {{- end }}
          resources: {{ $given.resources | default $.Values.resources.guest | toJson }}
          {{- include "marlwire.confined" $ | nindent 10 }}
          {{- /* The sidecar's health is the agent's, so it is the agent that these restart. */}}
          {{- include "marlwire.probes" (int $ports.health) | nindent 10 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
        - name: sidecar
          {{- include "marlwire.container" (list $ "sidecar") | nindent 10 }}
          args:
            - serve
            - sidecar
            - {{ include "marlwire.literal" (print "--name=" $seat) }}
            - --upstream=127.0.0.1:{{ $given.port | default 50051 | int }}
            - --host=0.0.0.0
            - --port={{ $ports.service }}
            - --tls=/tls/server
            - --health-port={{ $ports.health }}
            - --metrics-port={{ $ports.metrics }}
          ports:
            - {containerPort: {{ $ports.service }}}
            - {containerPort: {{ $ports.metrics }}, name: metrics-0}
          volumeMounts:
            - {name: server-tls, mountPath: /tls/server, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- include "marlwire.tlsVolume" (list $ "server") | nindent 8 }}
{{- end }}
