# Scripted controllers, on the same held-out episodes as voltage33.yaml.
methods: scripted
seeds: [100, 101, 102, 103, 104]
settings: {env: voltage33}
vary:
  scripts.all:
    [idle, "droop:15", "droop:18", "integrator:3:0.03", "integrator:4:0.03", "integrator:7:0.04", "integrator:10:0.04"]
columns: [controllable_rate, summer_controllable_rate, line_loss_kw, summer_line_loss_kw]
