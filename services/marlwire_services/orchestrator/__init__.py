"""The orchestrator: it plans the rounds, and knows the services only through their clients."""
