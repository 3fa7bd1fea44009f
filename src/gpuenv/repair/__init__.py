"""Finding the faults of an environment from its files, and the smallest change that ends them."""
