# The control of speaker-listener.yaml: a listener that learns with its own speaker, and asks no outsider.
# The pair must first invent a code, so it gets more steps.
methods: mappo
seeds: [100, 101]
settings:
  env: mpe2.simple_speaker_listener_v4
  budget.rounds: 200
  evaluation: {every: 200, episodes: 500}
