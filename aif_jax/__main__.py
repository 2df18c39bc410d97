from aif_jax.cli import main

main()
