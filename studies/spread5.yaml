# Five agents. The DAPM paper's final score is -25.5 on this scale.
methods: [dapm, mappo]
seeds: [100, 101, 102, 103, 104]
settings: {env: spread5}
reach: -25.5
columns: [overruled_share]
