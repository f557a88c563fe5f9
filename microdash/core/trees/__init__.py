"""Classification trees in compiled kernels: growing, pruning and applying them."""
