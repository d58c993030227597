about: DAPM's Algorithm 1 as published
play: {episodes: 32}
rollout: {episodes: 64, steps: 20, ramp: [0.05, 0.25], start: replay}
learner: {algorithm: sac, learning_rate: 0.0005, anneal: false, batch: 1024, discount: 0.95, entropy: 0.1}
replay: {targets: models}
partner_model: {input: ego, learning_rate: 0.0005, window: 3072, half_life: 3072, batch: 1024}
query_rule: {kind: relative, max_probes: 0}
games:
  voltage:
    rollout: {steps: 100}
    learner: {optimizer: rmsprop, learning_rate: 0.0001, batch: 32, discount: 0.99}
    partner_model: {optimizer: rmsprop, learning_rate: 0.0001, batch: 32}
