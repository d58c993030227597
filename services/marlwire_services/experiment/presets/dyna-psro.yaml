about: PSRO whose responses also plan in a world model
method: psro
psro: {response_steps: 16000, first_steps: 48000}
world_model: {updates: 200, first_updates: 600, refit: 20, learning_rate: 0.002}
planning: {warm_start: 20, concurrent: 2, from_epoch: 2}
