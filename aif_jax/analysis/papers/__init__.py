"""The experiments of the companion papers, as numbers."""
