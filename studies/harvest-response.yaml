# The runs of a seed share their first epoch, so the second compares responses to one trained opponent.
methods:
  psro:
  dyna-psro, more planning:
    method: dyna-psro
    world_model: {first_updates: 2500, refit: 120, learning_rate: 0.003}
    planning: {warm_start: 20, concurrent: 16}
  dyna-psro:
  psro, as few steps: {method: psro, psro: {response_steps: 8000, first_steps: 24000}}
seeds: [100, 101, 102, 103, 104]
settings: {env: harvest-timer, budget.rounds: 2}
columns: [response_score, plan_queries]
