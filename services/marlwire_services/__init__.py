"""The services, the mathematics behind them, and the command line."""
