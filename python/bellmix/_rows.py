"""Rows to fit, with their names and weights."""

from collections.abc import Sequence
from typing import Any

from ._arguments import row_weights
from ._data import Floats, is_lazy, read_rows, together
lazy from . import _dask


def rows_in_memory(
    X: Any, sample_weight: Any, columns: Sequence[str] = (), multivariate: bool = True
) -> tuple[Floats, list[str], Floats | None]:
    """X is matched to `columns` if there are some, and gathered if it is lazy."""
    X, sample_weight = together(X, sample_weight)
    return *read_rows(X, columns, multivariate), row_weights(sample_weight, X)


def rows_to_fit(
    X: Any, sample_weight: Any, columns: Sequence[str] = (), multivariate: bool = True
) -> tuple[Any, list[str], Floats | None]:
    """Likewise, but lazy rows stay where they are, and carry their own weights."""
    if not is_lazy(X):
        return rows_in_memory(X, sample_weight, columns, multivariate)
    rows = _dask.DaskRows(X, sample_weight, columns, multivariate)
    return rows, rows.names, None
