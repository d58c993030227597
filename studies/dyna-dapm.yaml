methods: [dyna-dapm, dapm, mappo]
seeds: [100, 101, 102, 103, 104]
settings: {env: spread3, budget.score: -12, evaluation.film: false}
reach: -12
