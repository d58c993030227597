about: Soft actor-critic with a central critic, from joint play
play: {episodes: 64}
learner: {algorithm: sac, entropy: 0.1, target_rate: 0.1}
replay: {updates: 30}
games:
  spread:
    budget: {rounds: 60}
    play: {episodes: 256}
    learner: {batch: 1024, learning_rate: 0.012}
