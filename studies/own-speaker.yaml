# The control of speaker-listener.yaml: a listener that learns with a speaker of its own, and asks no outsider.
methods: mappo
seeds: [100, 101, 102, 103, 104]
settings:
  env: mpe2.simple_speaker_listener_v4
  budget.rounds: 50
  evaluation: {every: 50, episodes: 500}
