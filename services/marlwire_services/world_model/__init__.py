"""The world-model service."""
