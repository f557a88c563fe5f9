"""From tables to one matrix with its annotation: which side is which, and which ids belong together."""
