# The same size as tune-mappo.yaml. Each of the three sites plays its own 384,000 steps.
methods: dapm
settings: {env: spread3, budget: {rounds: null, real_steps: 1152000}, evaluation.every: 3}
vary:
  partner_model.learning_rate: [0.001, 0.003, 0.01]
  learner.learning_rate: [0.003, 0.006]
reach: -10.67
columns: [overruled_share]
