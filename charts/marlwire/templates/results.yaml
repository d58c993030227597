# Nothing can be copied from a finished pod, so this idle one keeps the run directory in reach.
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "marlwire.metadata" (list . "results") | nindent 2 }}
spec:
  {{- include "marlwire.onePod" (list . "results" "results") | nindent 2 }}
        marlwire/volume: runs
    spec:
      {{- include "marlwire.pod" (list .) | nindent 6 }}
      {{- include "marlwire.besideTheVolume" . | nindent 6 }}
      terminationGracePeriodSeconds: 1
      containers:
        - name: results
          {{- include "marlwire.container" (list . "results") | nindent 10 }}
          command: [sleep, infinity]
          workingDir: /runs
          volumeMounts:
            - {name: runs, mountPath: /runs, readOnly: true}
      volumes:
        {{- include "marlwire.runsVolume" . | nindent 8 }}
