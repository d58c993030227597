about: DAPM whose rollouts are planned in a world model at each site
method: dapm
rollout: {episodes: 0}
play: {episodes: 16, every: 4, learn: false}
world_model: {updates: 100, first_updates: 400, width: 128, memory: 8, steps: 1, batch: 128}
planning: {concurrent: 1, episodes: 512, steps: 10, history: 0, tolerance: 0.2}
