"""Runs on Kubernetes: the chart's values, and the orchestrator among services that the chart starts."""
