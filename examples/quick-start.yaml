# What `make run` runs: adaptive rollout beside joint play, on the same game and seed.
methods: [dapm, mappo]
settings:
  env: spread3
reach: -12
