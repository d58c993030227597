# The baseline's response budget and data reuse. Compare them with `make regret-tune-psro`.
methods: psro
settings: {env: harvest-timer, budget.rounds: 4, evaluation.episodes: 64, evaluation.film: false}
vary:
  psro.response_steps: [24000, 48000, 96000]
  learner.epochs: [2, 6, 12]
