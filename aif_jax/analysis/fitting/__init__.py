"""Fitting a model's parameters to people's responses and reports. See docs/fitting.md."""
