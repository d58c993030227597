methods: [psro, dyna-psro]
seeds: [100, 101, 102]
settings: {env: harvest, budget.rounds: 4}
regret:
  episodes: 48
  scripts: [gather, tagger, sustainable]
  settings: {evaluation.episodes: 2048}
