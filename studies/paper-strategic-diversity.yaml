# Dyna-PSRO, Figure 2. The runs of a seed share their policies: 0 is random, and 3 is never trained on.
# Each world model learns from the profiles among some members; profiles.csv has its accuracy on every one.
methods: psro
seeds: [100, 101, 102, 103, 104]
settings:
  env: harvest
  budget.rounds: 3
  psro.payoff_episodes: 500
  world_model: {updates: 2000, sample: false, balance: 0.5, learning_rate: 0.0015}
  planning: {from_epoch: 3, window: 200000}
vary:
  world_model.members: [[0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]]
columns: [world_accuracy, world_reward_recall_1]
