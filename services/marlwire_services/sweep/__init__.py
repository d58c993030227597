"""Sweeps: methods x seeds x values of any setting, and the tables made from them."""
