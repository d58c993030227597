# The DAPM paper's Table 2 and Figure 5: the cost of reaching its final scores.
methods: [maddpg, matd3, masac, mappo, dapm-paper, dapm]
seeds: [100, 101, 102, 103, 104]
vary:
  - env: [spread3, spread5]
  - {env: voltage33, env_args.reward: mapdn}
reach:
  spread3: {score: -10.67}
  spread5: {score: -25.5}
  voltage33: {controllable_rate: 0.91}
columns: [controllable_rate]
