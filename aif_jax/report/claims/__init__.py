"""The figures, the text and the files of `aif-jax claims`."""
