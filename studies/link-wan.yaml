# Seconds to -12 over an emulated wide-area link. The step size falls over the same real steps in every mappo.
methods:
  dapm:
  mappo 256: {method: mappo, play.episodes: 256, budget.rounds: 80}
  mappo 512: {method: mappo, play.episodes: 512, budget.rounds: 40}
seeds: [100, 101, 102]
settings:
  env: spread3
  budget.score: -12
  link: {delay_ms: 50, mbit_s: 20}
  evaluation.film: false
  checkpoint.every_s: null
reach: -12
