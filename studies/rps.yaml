# Uniform play solves rps from the start, so the second game doubles rock's win over scissors.
methods: [psro, dyna-psro]
seeds: [100]
vary:
  - env: rps
  - {env: matrix, env_args.payoffs: [[[0, -1, 2], [1, 0, -1], [-2, 1, 0]]]}
columns: [exploitability]
