# The headline: what it costs to reach the DAPM paper's final score.
methods: [dapm, mappo]
seeds: [100, 101, 102, 103, 104]
settings: {env: spread3}
reach: -10.67
columns: [overruled_share]
