"""Imports that need an optional dependency."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager

_MODULES = frozendict(sklearn=("sklearn",), plot=("matplotlib",), dask=("dask.array", "distributed"))


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    try:
        # With PYTHON_LAZY_IMPORTS=all, the imports in the block would fail only later, outside it.
        for module in _MODULES[extra]:
            importlib.import_module(module)
        yield
    except ImportError as error:
        raise ImportError(
            f"{feature} needs the extra '{extra}', as in pip install 'bellmix[{extra}]': {error}"
        ) from error
