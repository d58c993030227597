methods: [psro, dyna-psro]
seeds: [100]
settings: {env: harvest-rgb, budget.rounds: 2}
regret: {episodes: 8, settings: {evaluation.episodes: 48}}
