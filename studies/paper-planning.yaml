# Dyna-PSRO, Figures 3 and 4, and their twins with a poor model. The first epoch, which does not plan, gives
# every run of a seed the same opponent; responses.csv has the learning curve of the second.
methods:
  baseline: {method: dyna-psro-paper, planning: {warm_start: 0, concurrent: 0, search: 0}}
  warm start: {method: dyna-psro-paper, planning: {concurrent: 0, search: 0}}
  search: {method: dyna-psro-paper, planning: {warm_start: 0, concurrent: 0}}
  search, concurrent: {method: dyna-psro-paper, planning: {warm_start: 0}}
  search, warm start: {method: dyna-psro-paper, planning: {concurrent: 0}}
  all three: {method: dyna-psro-paper}
seeds: [100, 101, 102, 103, 104]
settings: {env: harvest-timer, budget.rounds: 2, planning.from_epoch: 2}
vary:
  world_model.updates: [600, 10]
columns: [response_score, world_accuracy]
