# The DAPM paper's Figures 6 and 7: collision rates, and wins over 1,000 paired episodes.
methods: [dapm-paper, maddpg, matd3, mappo]
seeds: [100, 101, 102, 103, 104]
settings: {evaluation.episodes: 1000}
vary:
  - env: [spread3, spread5]
  - {env: voltage33, env_args.reward: mapdn}
columns: [collision_rate, controllable_rate]
win_rates: dapm-paper
