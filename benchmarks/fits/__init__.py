"""Whole fits with default settings."""
