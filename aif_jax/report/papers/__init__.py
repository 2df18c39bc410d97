"""The companion papers' figures and tables."""
