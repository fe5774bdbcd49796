"""Calls on distributions and fitted models."""
