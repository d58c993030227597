# The off-policy methods on spread3, to stand beside spread3.yaml.
methods:
  masac:
  matd3:
  maddpg:
  dapm-paper:
  dapm-paper without rollouts: {method: dapm-paper, rollout.episodes: 0, replay.targets: agents}
seeds: [100]
settings: {env: spread3, budget.seconds: 1200}
reach: -15
