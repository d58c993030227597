# One response to random play, which is the first epoch of both methods.
methods: psro
seeds: [100]
settings: {env: scissors, budget.rounds: 1, evaluation.episodes: 200}
regret: {episodes: 32, scripts: [rock, paper, scissors], settings: {evaluation.episodes: 128}}
