methods: [psro, dyna-psro]
seeds: [100, 101, 102]
settings: {env: harvest, budget.rounds: 6}
regret:
  episodes: 32
  scripts: [gather, tagger, sustainable]
  exploiter: 48000
  settings: {evaluation.episodes: 2048, learner.epochs: 6}
