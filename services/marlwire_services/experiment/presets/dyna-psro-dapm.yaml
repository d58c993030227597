about: Dyna-PSRO with partner models for the coplayers of each response
method: dyna-psro
psro: {partner_models: true}
partner_model: {hidden: [128, 128], window: 8192, half_life: 8192, updates: 80}
query_rule: {tolerance: 0.3, probes: 512, min_probes: 384, max_probes: 1536}
