# Where does trusting a model that is never fitted cost the most? On a tuning seed.
methods:
  dapm:
  never fitted, n_j = k: {method: dapm, partner_model.fit: false, query_rule.kind: trust}
settings: {env: spread3, evaluation: {every: 1000, episodes: 2000}}
vary:
  - budget.rounds: 160
  - learner.discount: 0.97
  - evaluation.greedy: false
