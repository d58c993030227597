about: Dyna-PSRO as published, with IMPALA and all three kinds of planning
method: psro
psro: {start: fresh}
learner: {algorithm: impala, epochs: 1, minibatches: 2, discount: 0.99, gae_lambda: 1.0, value_weight: 0.2, entropy: 0.04, max_gradient: 10}
rollout: {episodes: 32, steps: 20}
world_model: {updates: 200, steps: 20, batch: 16, sample: false, balance: 0.5, learning_rate: 0.002}
planning: {warm_start: 20, concurrent: 1, search: 3, start: first, episodes: 16, steps: 100}
