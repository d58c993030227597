# Seconds to -12 against delay alone, and against bandwidth alone.
methods:
  dapm:
  mappo 128: {method: mappo}
  mappo 256: {method: mappo, play.episodes: 256, budget.rounds: 80}
seeds: [100]
settings: {env: spread3, budget.score: -12, evaluation.film: false, checkpoint.every_s: null}
vary:
  - link.delay_ms: [0, 3, 10, 30]
  - link.mbit_s: [300, 100, 30]
reach: -12
