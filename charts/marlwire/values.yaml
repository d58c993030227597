image:
  # Built from the repository's Dockerfile.
  name: marlwire:0.1.0
  pullPolicy: IfNotPresent
  # Names of Secrets, for every pod.
  pullSecrets: []

# The run's folder on the volume. A new name starts a new run, which may be of another experiment.
run: run

# From here to `claims` is what `marlwire values` prints. These defaults are the quick start's `dapm` run.

# An experiment file, as text: in a map, Helm would drop nulls and mix in these defaults.
experiment: |
  method: dapm
  env: spread3
  budget: {rounds: 40}
# One container for each site, in place of one for each service.
pack: false
# The services of the hub's pod, and those of each seat's.
hub:
  - {name: hub.environment, role: environment}
  - {name: hub.runner, role: runner}
sites:
  - seat: agent_0
    services:
      - {name: agent_0, role: agent}
      - {name: agent_0.runner, role: runner}
      - {name: agent_0.environment, role: environment}
      - {name: agent_0.model.agent_1, role: partner-model}
      - {name: agent_0.model.agent_2, role: partner-model}
  - seat: agent_1
    services:
      - {name: agent_1, role: agent}
      - {name: agent_1.runner, role: runner}
      - {name: agent_1.environment, role: environment}
      - {name: agent_1.model.agent_0, role: partner-model}
      - {name: agent_1.model.agent_2, role: partner-model}
  - seat: agent_2
    services:
      - {name: agent_2, role: agent}
      - {name: agent_2.runner, role: runner}
      - {name: agent_2.environment, role: environment}
      - {name: agent_2.model.agent_0, role: partner-model}
      - {name: agent_2.model.agent_1, role: partner-model}
# Seats that someone else fills. A change by `helm upgrade` is a swap in the live run.
#   agent_0: {address: "plaintext://agent.lab.svc:7000"}
#   agent_1: {image: "their-agent:2", port: 50051, command: [], args: [], env: [], resources: {},
#             pullPolicy: IfNotPresent, pullSecrets: [], egress: false}
seats: {}
# The addresses of partner models, world models and environments that someone else runs, by service name.
outsideServices: {}
# Small files as {name, base64}, each at /files/NAME in our containers.
files: []
# Existing volume claims, each read-only at /claims/NAME in our containers.
claims: []

# The volume of the run directory. Its claim outlives the release.
storage:
  size: 5Gi
  # Empty for the cluster's default.
  className: ""
  # Use this claim, and make none.
  existingClaim: ""

# Your own Secrets, each with tls.crt, tls.key and the other end's ca.crt. Give both or neither.
tls:
  # Its certificate names *.RELEASE.NAMESPACE.svc.
  serverSecret: ""
  callerSecret: ""

# By kind of container. The requests suit the quick start; pixels and long replay need more memory.
resources:
  agent: {requests: {cpu: 100m, memory: 320Mi}}
  partner-model: {requests: {cpu: 25m, memory: 320Mi}}
  world-model: {requests: {cpu: 100m, memory: 384Mi}}
  environment: {requests: {cpu: 25m, memory: 128Mi}}
  runner: {requests: {cpu: 25m, memory: 128Mi}}
  packed: {requests: {cpu: 100m, memory: 512Mi}}
  sidecar: {requests: {cpu: 25m, memory: 96Mi}}
  # Someone else's image, unless its seat says otherwise.
  guest: {requests: {cpu: 50m, memory: 128Mi}}
  orchestrator: {requests: {cpu: 50m, memory: 256Mi}}
  results: {requests: {cpu: 1m, memory: 16Mi}}

# How many of the orchestrator's pods may fail before its Job does. Evictions do not count.
backoffLimit: 6

# The user and group of every container.
user: 10001
nodeSelector: {}
tolerations: []

networkPolicy:
  enabled: true
  # Who may read metrics, as NetworkPolicy peers. By default, the pods of this namespace.
  metricsFrom:
    - podSelector: {}

# For the Prometheus operator.
podMonitor:
  enabled: false
  interval: 15s
  labels: {}
