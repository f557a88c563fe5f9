"""Models with a known truth, for the simulations."""
