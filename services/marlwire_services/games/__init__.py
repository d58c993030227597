"""Games in normal form: payoffs, regret and equilibria. NumPy and SciPy alone."""
