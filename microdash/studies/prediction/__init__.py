"""Training a model, and calling new samples with it."""
