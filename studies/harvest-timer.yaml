# Whole runs. All but dyna-psro-dapm share their first epoch, so the second compares responses to one opponent.
methods:
  psro:
  dyna-psro:
  dyna-psro-dapm:
  psro, as few steps: {method: psro, psro: {response_steps: 8000, first_steps: 24000}}
seeds: [100, 101, 102, 103, 104]
settings: {env: harvest-timer}
regret:
  episodes: 32
  scripts: [gather, tagger]
  exploiter: 48000
  settings: {evaluation.episodes: 2048, learner.epochs: 6}
