"""Imports that need an optional dependency."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"{feature} needs the extra '{extra}', as in pip install 'bellmix[{extra}]': {error}"
        ) from error
