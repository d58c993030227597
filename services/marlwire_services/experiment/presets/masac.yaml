about: Soft actor-critic with a central critic, from joint play
play: {episodes: 32}
learner: {algorithm: sac, learning_rate: 0.002, entropy: 0.1, target_rate: 0.02}
