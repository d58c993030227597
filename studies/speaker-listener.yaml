# A listener learns beside someone else's speaker. `make study-speaker-listener` serves that speaker.
methods: [dapm, mappo]
seeds: [100, 101, 102]
settings:
  env: mpe2.simple_speaker_listener_v4
  budget.rounds: 50
  evaluation: {every: 50, episodes: 500}
