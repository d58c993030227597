about: DAPM's Algorithm 1 as published
# The paper's Table 1 gives the step sizes, batches, discounts, target rate and k. The rest is our choice.
budget: {rounds: 200}
play: {episodes: 32}
rollout: {episodes: 128, steps: 20, ramp: [0.05, 0.25], start: replay}
learner: {algorithm: sac, learning_rate: 0.0005, anneal: false, batch: 1024, discount: 0.95, entropy: 0.1}
replay: {targets: models, updates: 40}
partner_model: {input: ego, learning_rate: 0.0005, window: 3072, half_life: 3072, batch: 256}
query_rule: {kind: relative, max_probes: 0}
games:
  spread:
    evaluation: {every: 5}
  voltage:
    play: {episodes: 4, steps: 239}
    rollout: {episodes: 32, steps: 100}
    learner: {optimizer: rmsprop, learning_rate: 0.0001, batch: 32, discount: 0.99}
    partner_model: {optimizer: rmsprop, learning_rate: 0.0001, batch: 32}
