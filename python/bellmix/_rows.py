"""Rows to fit, with their names, weights and labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ._arguments import row_labels, row_weights
from ._data import Floats, is_lazy, read_rows, together
lazy from . import _dask


class Rows(NamedTuple):
    values: Any
    names: list[str]
    weights: Floats | None = None
    labels: Floats | None = None


def rows_in_memory(
    X: Any, sample_weight: Any, columns: Sequence[str] = (), multivariate: bool = True, labels: Any = None
) -> Rows:
    """X is matched to `columns` if there are some, and gathered if it is lazy."""
    X, sample_weight, labels = together(X, sample_weight, labels)
    return Rows(*read_rows(X, columns, multivariate), row_weights(sample_weight, X), row_labels(labels, X))


def rows_to_fit(
    X: Any, sample_weight: Any, columns: Sequence[str] = (), multivariate: bool = True, labels: Any = None
) -> Rows:
    """Likewise, but lazy rows stay where they are, and carry their own weights and labels."""
    if not is_lazy(X):
        return rows_in_memory(X, sample_weight, columns, multivariate, labels)
    by_row = {name: each for name, each in (("sample_weight", sample_weight), ("labels", labels)) if each is not None}
    rows = _dask.DaskRows(X, by_row, columns, multivariate)
    return Rows(rows, rows.names)
