about: Soft actor-critic with a central critic, from joint play
play: {episodes: 64}
learner: {algorithm: sac, learning_rate: 0.003, entropy: 0.1, target_rate: 0.1}
replay: {updates: 30}
games:
  spread:
    play: {episodes: 256}
