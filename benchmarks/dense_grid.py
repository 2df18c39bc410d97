"""The shape of `grid` with dense random tables, which cannot take the route for sparse ones."""

from aif_jax.bench import loops, suite, workloads

dense = workloads.random_tables("dense grid", [49], [5], [49], [[0]], horizon=3)
print(*suite.measured([loops.closed_loop(dense)]))
