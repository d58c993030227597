# The same size as tune-mappo.yaml, for each of the three.
methods: [masac, matd3, maddpg]
settings: {env: spread3, budget: {rounds: null, real_steps: 384000}, evaluation.every: 3}
vary:
  learner.batch: [256, 1024]
  learner.learning_rate: [0.002, 0.005, 0.012]
reach: -10.67
