# To stand beside the first seed of voltage33.yaml.
methods:
  no queries:
    # Each agent learns beside models that stay idle.
    method: dapm
    partner_model: {fit: false, initial_std: 0.001}
    query_rule: {kind: trust, max_probes: 0}
  mappo, MAPDN's reward: {method: mappo, env_args.reward: mapdn}
seeds: [100]
settings: {env: voltage33}
columns: [controllable_rate, summer_controllable_rate, line_loss_kw, summer_line_loss_kw]
