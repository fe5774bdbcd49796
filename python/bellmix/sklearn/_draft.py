"""Fits that change an estimator all at once, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def draft_of[T](estimator: T) -> Iterator[T]:
    """A shallow copy to fit. Its state replaces the estimator's in a single step, if nothing was raised."""
    draft = object.__new__(type(estimator))
    draft.__dict__ = vars(estimator).copy()
    yield draft
    estimator.__dict__ = draft.__dict__
