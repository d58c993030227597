methods: [psro, dyna-psro]
seeds: [100]
settings: {env: scissors, budget.rounds: 2}
regret: {episodes: 48}
