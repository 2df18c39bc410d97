"""The `aif-jax` command."""
