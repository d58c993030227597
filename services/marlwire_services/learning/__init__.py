"""The mathematics of learning. Nothing here imports gRPC."""
