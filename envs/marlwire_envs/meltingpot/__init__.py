"""Substrates of the real Melting Pot, without the libraries that only its bots need."""
