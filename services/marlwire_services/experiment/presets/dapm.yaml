about: PPO at each site beside partner models, which probes keep within a tolerance
rollout: {episodes: 64}
games:
  spread:
    budget: {rounds: 80}
    rollout: {episodes: 256}
    learner: {learning_rate: 0.006}
  spread5:
    budget: {rounds: 60}
  voltage:
    rollout: {episodes: 256}
    partner_model: {updates: 10}
    query_rule: {min_probes: 12}
