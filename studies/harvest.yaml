methods: [psro, dyna-psro]
seeds: [100, 101, 102]
settings: {env: harvest, budget.rounds: 3}
regret:
  episodes: 32
  scripts: [gather, tagger, sustainable]
  settings: {evaluation.episodes: 2048}
