# Dyna-PSRO, Figure 5, with the paper's learner on both sides. Give the other games with --set env=NAME.
methods:
  psro: {method: dyna-psro-paper, world_model.updates: 0, planning: {warm_start: 0, concurrent: 0, search: 0}}
  dyna-psro: {method: dyna-psro-paper}
seeds: [100, 101, 102, 103, 104]
settings: {env: harvest}
regret: {}
