# What `make run` runs: adaptive rollout beside joint play, on the same game and seed.
# Each learner gets 256,000 steps, half of what the presets give it.
methods:
  dapm: {budget.rounds: 40}
  mappo: {budget.rounds: 80}
settings:
  env: spread3
reach: -12
