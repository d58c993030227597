"""The runner: the orchestrator's hand at a site."""
