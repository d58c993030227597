about: DAPM whose rollouts are planned in a world model at each site
method: dapm
rollout: {episodes: 0}
play: {episodes: 32, every: 4, learn: false}
world_model: {updates: 150, first_updates: 300, width: 128, memory: 8, steps: 1, batch: 128, reward_weight: 3}
planning: {concurrent: 1, episodes: 400, steps: 10, history: 0, tolerance: 0.2}
games:
  spread:
    budget: {rounds: 60}
