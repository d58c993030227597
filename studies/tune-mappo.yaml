# Tuning on spread3. Every method gets six settings, one tuning seed, and 384,000 steps for each learner.
methods: mappo
settings: {env: spread3, budget: {rounds: null, real_steps: 384000}, evaluation.every: 3}
vary:
  play.episodes: [64, 128, 256]
  learner.learning_rate: [0.003, 0.006]
reach: -10.67
