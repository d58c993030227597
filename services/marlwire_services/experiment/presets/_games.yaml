# What every method starts from, by family of games.
games:
  spread:
    learner: {discount: 0.9, max_gradient: null}
    partner_model: {max_gradient: null}
    evaluation: {episodes: 500, every: 2}
  voltage:
    env_args: {reward: band}
    learner: {discount: 0.65, entropy: 0.0, initial_std: 0.3}
    partner_model: {initial_std: 0.3}
    play: {steps: 10, start: reset}
    rollout: {steps: 10, start: reset}
    evaluation: {episodes: 500, every: 25}
