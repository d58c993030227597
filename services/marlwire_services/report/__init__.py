"""Runs as one HTML page, and as TensorBoard events."""
