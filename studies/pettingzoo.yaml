# Default settings on games that they were not tuned on. Only the evaluations differ: fewer and larger.
methods: [dapm, mappo]
seeds: [100]
settings:
  evaluation: {every: 100, episodes: 300}
vary:
  - env: mpe2.simple_reference_v3
  - {env: [mpe2.simple_formation_v2, mpe2.simple_line_v2], env_args.N: 3}
