# The DAPM paper's Figures 8 and 9: does k change the final score? An ANOVA per game, Holm-corrected.
methods: dapm-paper
seeds: [100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119]
vary:
  - {env: spread3, rollout.steps: [5, 10, 15, 20]}
  - {env: voltage33, env_args.reward: mapdn, rollout.steps: [10, 30, 60, 100]}
anova: rollout.steps
