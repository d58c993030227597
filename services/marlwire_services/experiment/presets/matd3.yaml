about: TD3 with a central critic, from joint play
method: masac
learner: {algorithm: td3, policy_delay: 2, entropy: 0.1}
