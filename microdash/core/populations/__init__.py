"""Made-up populations whose true error is known, for the simulations."""
