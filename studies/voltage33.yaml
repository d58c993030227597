# Held-out days of the 33-bus feeder, all trained on the `band` reward.
methods:
  dapm:
  mappo:
  no queries:
    # Each agent learns beside models that stay idle.
    method: dapm
    partner_model: {fit: false, initial_std: 0.001}
    query_rule: {kind: trust, max_probes: 0}
seeds: [100, 101, 102, 103, 104]
settings: {env: voltage33}
columns: [controllable_rate, summer_controllable_rate, line_loss_kw, summer_line_loss_kw]
