about: PSRO with PPO responses and a Nash meta-solver
budget: {rounds: 8}
psro: {response_steps: 50000}
rollout: {episodes: 32, steps: 50}
learner: {critic: own, hidden: [128, 128], learning_rate: 0.002, value_weight: 0.5}
evaluation: {every: 1, greedy: false}
games:
  harvest:
    psro: {response_steps: 24000, payoff_episodes: 8, start: latest}
    learner: {critic: central, value_weight: 1.0, discount: 0.98, clip: 0.3, epochs: 12, minibatches: 8}
    rollout: {episodes: 16, steps: 100}
    evaluation: {episodes: 128}
  meltingpot:
    psro: {response_steps: 64000, payoff_episodes: 8, start: latest}
    learner: {discount: 0.98, clip: 0.3, epochs: 6, minibatches: 8}
    evaluation: {episodes: 16}
  scissors:
    psro: {response_steps: 320000, payoff_episodes: 32, start: fresh}
    rollout: {episodes: 32, steps: 125}
    learner: {critic: central, value_weight: 1.0, hidden: [64, 64], learning_rate: 0.004, discount: 0.995, gae_lambda: 0.95, epochs: 8, minibatches: 4}
    evaluation: {episodes: 64}
  matrix:
    psro: {response_steps: 10000, payoff_episodes: 10000}
    rollout: {episodes: 500, steps: 1}
    learner: {hidden: [16], learning_rate: 0.05, entropy: 0.0}
    evaluation: {episodes: 20000}
