# Where a response starts, with planning and without. Compare them with `make regret-tune-psro`.
methods:
  dyna-psro:
  psro, as few steps: {method: psro, psro: {response_steps: 16000, first_steps: 48000}}
settings: {env: harvest-timer, budget.rounds: 4, evaluation.episodes: 64, evaluation.film: false}
vary:
  psro.start: [latest, fresh]
