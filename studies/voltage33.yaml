# Held-out days of the 33-bus feeder, trained on the `band` reward.
methods: [dapm, mappo]
seeds: [100, 101, 102, 103, 104]
settings: {env: voltage33}
columns: [controllable_rate, summer_controllable_rate, line_loss_kw, summer_line_loss_kw]
