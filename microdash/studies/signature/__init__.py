"""Which few genes to measure, how to combine them, and how good that test is."""
