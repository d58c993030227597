{{- define "marlwire.orchestrator" -}}
{{- $metrics := (include "marlwire.ports" . | fromJson).metrics -}}
backoffLimit: {{ int .Values.backoffLimit }}
podReplacementPolicy: Failed
podFailurePolicy:
  rules:
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
    # Told to stop, and bad input.
    - {action: Ignore, onExitCodes: {operator: In, values: [143]}}
    - {action: FailJob, onExitCodes: {operator: In, values: [2]}}
template:
  metadata:
    labels:
      {{- include "marlwire.selector" . | nindent 6 }}
      app.kubernetes.io/component: orchestrator
      marlwire/caller: "true"
      marlwire/volume: runs
    annotations:
      marlwire/inputs: {{ pick .Values "experiment" "hub" "sites" "files" | toJson | sha256sum | quote }}
  spec:
    {{- include "marlwire.pod" (list .) | nindent 4 }}
    {{- include "marlwire.besideTheVolume" . | nindent 4 }}
    restartPolicy: Never
    terminationGracePeriodSeconds: 30
    containers:
      - name: orchestrator
        {{- include "marlwire.container" (list . "orchestrator") | nindent 8 }}
        args:
          - orchestrate
          - /config/experiment.yaml
          - --out=/runs/{{ .Values.run }}
          - --book=/config/book.yaml
          - --seats=/config/seats.yaml
          - --tls=/tls/caller
          - --wait-s=60
          - --metrics-host=0.0.0.0
          - --metrics-port={{ $metrics }}
          {{- range $name, $address := .Values.outsideServices }}
          - {{ include "marlwire.literal" (printf "--service=%s=%s" $name $address) }}
          {{- end }}
        ports:
          - {containerPort: {{ $metrics }}, name: metrics-0}
        volumeMounts:
          - {name: runs, mountPath: /runs}
          - {name: config, mountPath: /config, readOnly: true}
          - {name: caller-tls, mountPath: /tls/caller, readOnly: true}
          {{- include "marlwire.fileMounts" (list . "orchestrator") | nindent 10 }}
    volumes:
      - {name: config, configMap: {name: {{ .Release.Name }}-config}}
      {{- include "marlwire.runsVolume" . | nindent 6 }}
      {{- include "marlwire.tlsVolume" (list . "caller") | nindent 6 }}
      {{- include "marlwire.fileVolumes" . | nindent 6 }}
{{- end }}

{{- /* A Job cannot be changed, so a changed one has another name, and resumes. Seats are no part of it. */}}
{{- $spec := include "marlwire.orchestrator" . }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "marlwire.metadata" (list . "orchestrator" (sha256sum $spec | trunc 8)) | nindent 2 }}
spec:
  {{- $spec | nindent 2 }}
