# The baseline's response budget and data reuse, over four epochs of a tuning seed.
methods: psro
settings:
  env: harvest-timer
  budget.rounds: 4
  psro.start: fresh
  evaluation: {episodes: 64, film: false}
vary:
  psro.response_steps: [24000, 48000]
  learner.epochs: [2, 6, 12]
