"""Sweeps of every function against mpmath."""
