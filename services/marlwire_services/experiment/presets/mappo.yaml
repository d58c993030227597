about: PPO with a central critic, from joint play
play: {episodes: 64}
games:
  spread:
    budget: {rounds: 80}
    play: {episodes: 256}
    learner: {learning_rate: 0.006}
