about: PPO with a central critic, from joint play
play: {episodes: 64}
games:
  spread:
    budget: {rounds: 160}
    play: {episodes: 128}
    learner: {learning_rate: 0.006}
  spread5:
    budget: {rounds: 120}
  voltage:
    play: {episodes: 256}
