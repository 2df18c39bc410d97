"""One step of any model, as pure functions."""
