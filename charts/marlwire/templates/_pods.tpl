{{/* What all pods have in common. Takes the root and any further pull secrets. */}}
{{- define "marlwire.pod" -}}
{{- $ := first . -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ int $.Values.user }}
  runAsGroup: {{ int $.Values.user }}
  fsGroup: {{ int $.Values.user }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with concat $.Values.image.pullSecrets (rest .) | uniq }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
nodeSelector: {{ toJson $.Values.nodeSelector }}
tolerations: {{ toJson $.Values.tolerations }}
{{- end }}

{{- define "marlwire.confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* What our containers have in common. Takes the root and a key of `resources`. */}}
{{- define "marlwire.container" -}}
{{- $ := first . -}}
image: {{ quote $.Values.image.name }}
imagePullPolicy: {{ $.Values.image.pullPolicy }}
resources: {{ get $.Values.resources (last .) | toJson }}
terminationMessagePolicy: FallbackToLogsOnError
{{ include "marlwire.confined" $ }}
{{- end }}

{{/* Takes a health port. A container gets ten minutes to start, and may be silent for two. */}}
{{- define "marlwire.probes" -}}
startupProbe: {grpc: {port: {{ . }}}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 300}
readinessProbe: {grpc: {port: {{ . }}}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 3}
livenessProbe: {grpc: {port: {{ . }}}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
{{- end }}

{{/* Takes the root, and `server` or `caller`. */}}
{{- define "marlwire.tlsVolume" -}}
{{- $ := first . -}}
{{- $end := last . -}}
- name: {{ $end }}-tls
  secret:
    secretName: {{ get $.Values.tls (print $end "Secret") | default (printf "%s-%s-tls" $.Release.Name $end) | quote }}
    defaultMode: 288 # 0440
{{- end }}

{{- define "marlwire.fileVolumes" -}}
- {name: tmp, emptyDir: {}}
{{- if .Values.files }}
- {name: files, configMap: {name: {{ .Release.Name }}-files}}
{{- end }}
{{- range $i, $claim := .Values.claims }}
- {name: claim-{{ $i }}, persistentVolumeClaim: {claimName: {{ quote $claim }}, readOnly: true}}
{{- end }}
{{- end }}

{{/* By subPath: a plain mount is made of links whose targets differ between pods, so a resumed run would
     see a changed experiment. Takes the root and the container's name. */}}
{{- define "marlwire.fileMounts" -}}
{{- $ := first . -}}
- {name: tmp, mountPath: /tmp, subPath: {{ last . }}}
{{- range $i, $file := $.Values.files }}
- {name: files, mountPath: {{ print "/files/" $file.name | toJson }}, subPath: file-{{ $i }}, readOnly: true}
{{- end }}
{{- range $i, $claim := $.Values.claims }}
- {name: claim-{{ $i }}, mountPath: /claims/{{ $claim }}, readOnly: true}
{{- end }}
{{- end }}

{{- define "marlwire.runsVolume" -}}
- name: runs
  persistentVolumeClaim:
    claimName: {{ .Values.storage.existingClaim | default (print .Release.Name "-runs") | quote }}
{{- end }}

{{/* The pods that mount the run's volume share a node, since most volumes attach to only one. */}}
{{- define "marlwire.besideTheVolume" -}}
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels:
            {{- include "marlwire.selector" . | nindent 12 }}
            marlwire/volume: runs
{{- end }}

{{/* A Deployment's spec, up to its pod's labels. Takes the root, the pod's host and its component. */}}
{{- define "marlwire.onePod" -}}
{{- $ := first . -}}
replicas: 1
strategy: {type: Recreate}
selector:
  matchLabels:
    {{- include "marlwire.selector" $ | nindent 4 }}
    marlwire/host: {{ index . 1 }}
template:
  metadata:
    labels:
      {{- include "marlwire.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ last . }}
      marlwire/host: {{ index . 1 }}
{{- end }}

{{/* A pod that serves: its name in DNS, and its wish for a node of its own. Takes the root and its host. */}}
{{- define "marlwire.serving" -}}
{{- $ := first . -}}
hostname: {{ last . }}
subdomain: {{ quote $.Release.Name }}
terminationGracePeriodSeconds: 10
affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels:
              {{- include "marlwire.selector" $ | nindent 14 }}
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [site, guest]}
{{- end }}
