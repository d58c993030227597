about: DDPG with a central critic, from joint play
method: matd3
learner: {critics: 1, policy_delay: 1, target_noise: 0.0}
games:
  spread:
    learner: {learning_rate: 0.005}
