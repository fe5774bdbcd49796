"""Tells containers apart without importing their libraries."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Floats = NDArray[np.floating[Any]]


def has(value: Any, attribute: str) -> bool:
    """Asks the type, since frames also answer to the names of their columns."""
    return hasattr(type(value), attribute)


def is_pandas(value: Any) -> bool:
    return has(value, "iloc") and has(value, "to_numpy")


def is_xarray(value: Any) -> bool:
    """True of a DataArray. A Dataset is a mapping of them."""
    return has(value, "coords") and has(value, "variable")


def is_arrow(value: Any) -> bool:
    return has(value, "to_pylist") and has(value, "null_count")


def is_sequence(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str) and not has(value, "__buffer__")


def is_lazy(value: Any) -> bool:
    """True of Dask's collections, also inside a DataArray."""
    return has(value, "__dask_graph__") and (
        has(value, "npartitions") or (is_xarray(value) and value.chunks is not None)
    )


def in_memory(value: Any) -> Any:
    return value.compute() if is_lazy(value) else value


def unwrapped(value: Any) -> Any:
    """What a pandas column or a DataArray holds, which may have a mask or a unit that NumPy would drop."""
    if is_xarray(value):
        return value.data
    if has(value, "array") and has(value, "to_numpy"):
        value = value.values if isinstance(value.dtype, np.dtype) else value.array
    if has(value, "__arrow_array__") and hasattr(value.dtype, "pyarrow_dtype"):
        return value.__arrow_array__()
    return value


def axis_labels(value: Any, axis: int) -> Any:
    """The pandas Index along an axis of a pandas or xarray object, or None."""
    if is_pandas(value):
        return value.axes[axis] if axis < value.ndim else None
    return value.indexes.get(value.dims[axis]) if is_xarray(value) and axis < value.ndim else None


def is_numbering(labels: Any) -> bool:
    """True of 0, 1, 2 and so on, which pandas gives to what has no labels."""
    if has(labels, "step"):
        return range(labels.start, labels.stop, labels.step) == range(len(labels))
    return all(isinstance(label, int | float | np.integer) and label == j for j, label in enumerate(labels))


def is_one_row(series: Any) -> bool:
    """False of a pandas Series whose cells are themselves rows."""
    return bool(series.empty or series.dtype.kind != "O" or np.ndim(series.iloc[0]) == 0)


def record_labels(row: Any) -> list[Any] | None:
    """The labels of what may be one row: a mapping, named tuple, record, Series or 1-D DataArray."""
    if is_pandas(row) or is_xarray(row):
        index = axis_labels(row, 0) if row.ndim == 1 else None
        return None if index is None or is_numbering(index) else list(index)
    if isinstance(row, np.ndarray | np.void):
        return list(row.dtype.names) if row.dtype.names and row.ndim == 0 else None
    if has(row, "_fields"):
        return list(row._fields)
    return list(row.keys()) if has(row, "keys") else None
