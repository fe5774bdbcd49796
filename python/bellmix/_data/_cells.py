"""Containers without labels, as arrays of floats."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._containers import Floats, has, is_arrow, is_lazy, is_numbering, is_sequence, record_labels, unwrapped
from ._refusals import NOT_REAL, without_unit, wrong_cell, wrong_type
lazy from .. import _dask
lazy from . import _arrow

READ_IN_PLACE = (np.dtype(np.float64), np.dtype(np.float32))
_PLAIN = frozenset({float, int, bool, type(None), *(np.dtype(code).type for code in "?bhilqBHILQefd")})
_MOST_AXES = 32


def real_array(values: Any, name: str) -> Floats:
    """Converts anything but a frame. float32 and float64 arrays are not copied."""
    if type(values) is np.ndarray:
        return values if values.dtype in READ_IN_PLACE else _from_numpy(values, name)
    if type(values) in _PLAIN:
        return _from_items([values], (), name)
    if isinstance(values, list | tuple):
        return _from_items(values, (len(values),), name)
    if has(values, "toarray"):
        raise TypeError(f"{name} is a sparse matrix: pass its toarray()")
    values = without_unit(unwrapped(without_unit(values, name)), name)
    if is_lazy(values):
        return real_array(values.compute(), name)
    if is_arrow(values):
        return real_array(_arrow.to_numpy(values, name), name)
    if has(values, "as_py"):
        return real_array(values.as_py(), name)
    if isinstance(values, np.ndarray) and has(values, "mask"):
        return _from_masked(values, name)
    if is_sequence(values):
        return real_array(list(values), name)
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "kind", "") in ("M", "m"):  # with a time zone, these would become objects
        raise wrong_type(name, getattr(dtype, "kind", ""))
    if getattr(dtype, "type", None) is str and not len(values):  # Dask's sample of a column has no cell to name
        raise wrong_type(name, "U")
    if has(values, "null_count") and values.dtype.is_integer():  # NumPy lacks Polars's widest integers
        values = values.cast(float)
    return real_array(np.asarray(values), name)


def _from_numpy(array: Any, name: str) -> Floats:
    if array.dtype.kind in "biuf":
        return np.asarray(array, np.float64)
    if array.dtype.kind == "O":
        return _from_items(array.ravel().tolist(), array.shape, name)
    raise wrong_type(name, array.dtype.kind, array.dtype)


def _from_masked(values: Any, name: str) -> Floats:
    cells = without_unit(values.unmasked if has(values, "unmasked") else np.ma.getdata(values), name)
    cells = np.asarray(cells)
    array = real_array(np.where(values.mask, None, cells) if cells.dtype.kind == "O" else cells, name)  # type: ignore[call-overload]
    return np.where(values.mask, np.nan, array) if values.mask.any() else array


def _ragged(name: str) -> ValueError:
    return ValueError(f"{name} is ragged: its rows must have the same length")


def _from_items(items: Sequence[Any], shape: tuple[int, ...], name: str) -> Floats:
    """Looks at the types first, since NumPy drops the masks, units and labels of what a list holds."""
    types = set(map(type, items))
    if types <= _PLAIN:
        try:
            return np.fromiter(items, np.float64, len(items)).reshape(shape)
        except OverflowError:
            pass  # the slow way names the cell
    elif types <= {list, tuple}:
        if len(set(map(len, items))) > 1 or len(shape) == _MOST_AXES:
            raise _ragged(name)
        return _from_items(list(itertools.chain.from_iterable(items)), (*shape, len(items[0])), name)
    elif types == {np.ndarray}:
        try:
            array = np.asarray(items)
        except ValueError:
            raise _ragged(name) from None
        if array.dtype.kind in "biuf":
            return real_array(array.reshape(shape + array.shape[1:]), name)
    nested = {cls for cls in types if _may_hold_cells(cls)}
    if any(hasattr(cls, "__dask_graph__") for cls in nested):
        items = _dask.computed(items, f"the rows of {name}") if any(map(is_lazy, items)) else items
        nested = {cls for cls in map(type, items) if _may_hold_cells(cls)}
    cells = [
        _row(item, name) if type(item) in nested else _cell(item, name, position, shape)
        for position, item in enumerate(items)
    ]
    return _stacked(cells, shape, name) if nested else np.array(cells, np.float64).reshape(shape)


def _may_hold_cells(cls: type) -> bool:
    if issubclass(cls, NOT_REAL) or (issubclass(cls, np.generic) and not issubclass(cls, np.void)):
        return False
    return issubclass(cls, Sequence) or any(
        hasattr(cls, sign) for sign in ("__array__", "as_py", "keys", "dimensionality")
    )


def _row(item: Any, name: str) -> Floats:
    labels = (
        list(item.column_names if has(item, "column_names") else item.columns)
        if has(item, "columns")
        else record_labels(item)
    )
    if labels is not None and not (labels and is_numbering(labels)):
        raise TypeError(
            f"{name} holds an item labelled {labels[:8]} where labels cannot be matched: pass one frame, or one flat "
            "list in which every row is labelled or none is"
        )
    return real_array(item, name)


def _cell(cell: Any, name: str, position: int, shape: tuple[int, ...]) -> float:
    if cell is None or type(cell).__name__ == "NAType":
        return np.nan
    try:
        if not isinstance(cell, NOT_REAL):  # float() would parse text, count nanoseconds and drop an imaginary part
            return float(cell)
    except TypeError, ValueError, OverflowError:
        pass
    raise wrong_cell(name, cell, np.unravel_index(position, shape) if shape else ())


def _stacked(rows: list[Any], shape: tuple[int, ...], name: str) -> Floats:
    """A missing value in place of a row, as in a column of lists, is a row of missing cells."""
    shapes = {getattr(row, "shape", ()) for row in rows if getattr(row, "ndim", 0) or row == row} or {()}
    if len(shapes) > 1:
        raise _ragged(name)
    inner = shapes.pop()
    out = np.empty((len(rows), *inner))
    for i, row in enumerate(rows):
        out[i] = row
    return out.reshape(shape + inner)
