"""Batched games. Nothing here imports gRPC or torch."""
