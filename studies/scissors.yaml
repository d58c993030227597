methods: [psro, dyna-psro]
seeds: [100]
settings: {env: scissors, budget.rounds: 4, psro.initial: rock}
regret: {episodes: 32, scripts: [paper, scissors], settings: {evaluation.episodes: 128}}
