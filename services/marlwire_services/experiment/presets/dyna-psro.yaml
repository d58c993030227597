about: PSRO whose responses also plan in a world model
method: psro
psro: {response_steps: 16000, first_steps: 50000}
world_model: {updates: 100, first_updates: 600, refit: 24, learning_rate: 0.0015}
planning: {warm_start: 8, concurrent: 1, from_epoch: 2, episodes: 400, steps: 5}
games:
  harvest:
    psro: {response_steps: 8000, first_steps: 24000}
    world_model: {updates: 60, first_updates: 640, refit: 20, learning_rate: 0.005, width: 128, memory: 16, batch: 48, steps: 4}
    planning: {warm_start: 10, concurrent: 6, epochs: 3, episodes: 256, steps: 8}
  meltingpot:
    psro: {response_steps: 20800, first_steps: 64000}
    world_model: {updates: 60, first_updates: 1000, refit: 30, learning_rate: 0.004, width: 128, memory: 16, batch: 48, steps: 4, tiles: 12}
    planning: {warm_start: 10, concurrent: 4, epochs: 3, episodes: 256, steps: 8}
  scissors:
    psro: {response_steps: 240000, first_steps: 320000}
    world_model: {updates: 100, first_updates: 600, refit: 0, memory: 32, batch: 32, steps: 20, tiles: 20}
    planning: {warm_start: 3, concurrent: 0, epochs: null, episodes: 128, steps: 20}
  matrix:
    psro: {response_steps: 3000, first_steps: 3000}
    world_model: {first_updates: 0, refit: 0, width: 32, steps: 2}
