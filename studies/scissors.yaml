methods: [psro, dyna-psro]
seeds: [100]
settings: {env: scissors, budget.rounds: 3}
regret: {episodes: 48}
