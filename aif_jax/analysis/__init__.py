"""Regimes and statistics of stored results."""
