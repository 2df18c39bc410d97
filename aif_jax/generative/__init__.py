"""Models as validated data. Nothing here imports JAX."""
