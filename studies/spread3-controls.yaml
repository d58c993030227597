# To stand beside spread3.yaml: partners that tell less, and models that never learn.
methods:
  dapm, actions only: {method: dapm, query_rule.probabilities: false}
  never fitted, rule on: {method: dapm, partner_model.fit: false}
  never fitted, n_j = k: {method: dapm, partner_model.fit: false, query_rule.kind: trust}
seeds: [100, 101, 102, 103, 104]
settings: {env: spread3}
reach: -10.67
columns: [overruled_share]
