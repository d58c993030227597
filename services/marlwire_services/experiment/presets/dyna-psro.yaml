about: PSRO whose responses also plan in a world model
method: psro
psro: {response_steps: 16000, first_steps: 48000}
world_model: {updates: 100, first_updates: 600, refit: 24, learning_rate: 0.0015}
planning: {warm_start: 8, concurrent: 1, from_epoch: 2, episodes: 400, steps: 5}
games:
  matrix:
    psro: {response_steps: 3000, first_steps: 3000}
    world_model: {first_updates: 0, refit: 0, width: 32, steps: 2}
