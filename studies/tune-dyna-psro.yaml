# Where a response starts, with planning and without, over four epochs of a tuning seed.
methods:
  dyna-psro: {planning.warm_start: 8}
  psro, as few steps: {method: psro}
settings:
  env: harvest-timer
  budget.rounds: 4
  psro: {response_steps: 16000, first_steps: 48000}
  learner.epochs: 6
  evaluation: {episodes: 64, film: false}
vary:
  psro.start: [latest, fresh]
