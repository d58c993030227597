methods: [psro, dyna-psro]
seeds: [100]
settings: {env: harvest-rgb, budget.rounds: 6}
regret: {episodes: 16, settings: {evaluation.episodes: 48}}
