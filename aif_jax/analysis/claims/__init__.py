"""Experiments that put claims to the test. docs/claims.md gives the method."""
