# What every method starts from, by family of games.
games:
  spread:
    learner: {discount: 0.9}
    evaluation: {episodes: 500, every: 2}
  voltage:
    env_args: {reward: band}
    learner: {discount: 0.5, entropy: 0.0}
    budget: {rounds: 60}
    play: {steps: 10, start: reset}
    rollout: {steps: 10, start: reset}
    evaluation: {episodes: 500, every: 20}
