"""What tests share. The benchmarks borrow it."""
