# MAPDN's own reward, unchanged.
methods: [dapm, mappo]
seeds: [100]
settings: {env: voltage33, env_args.reward: mapdn}
columns: [controllable_rate, summer_controllable_rate, line_loss_kw, summer_line_loss_kw]
