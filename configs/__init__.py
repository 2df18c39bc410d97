"""Sweep configs that ship in the wheel as `aif_jax.configs`."""
