import os

from hypothesis import settings

# Read by JAX when it is imported, here and in the processes that tests start.
os.environ.setdefault("JAX_NUMPY_RANK_PROMOTION", "raise")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
