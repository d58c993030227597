# mappo's batch size on an emulated wide-area link. The step size falls over the same real steps in every mappo.
methods:
  dapm:
  mappo 64: {method: mappo, play.episodes: 64, budget.rounds: 320, evaluation.every: 4}
  mappo 128: {method: mappo}
  mappo 256: {method: mappo, play.episodes: 256, budget.rounds: 80}
  mappo 512: {method: mappo, play.episodes: 512, budget.rounds: 40}
seeds: [100]
settings:
  env: spread3
  budget.score: -12
  link: {delay_ms: 50, mbit_s: 20}
  evaluation.film: false
  checkpoint.every_s: null
reach: -12
