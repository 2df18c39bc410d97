"""Sweep configs, designs, the store and workers."""
