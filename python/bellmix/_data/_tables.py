"""Containers with labelled columns, behind one interface."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._cells import real_array
from ._containers import (
    Floats,
    axis_labels,
    has,
    is_arrow,
    is_lazy,
    is_numbering,
    is_one_row,
    is_pandas,
    is_sequence,
    is_xarray,
    record_labels,
    unwrapped,
)
from ._order import common_index
lazy from .. import _dask
lazy from . import _arrow


class Table(NamedTuple):
    labels: list[Any]
    take: Callable[[Sequence[int]], Floats]
    """The columns at these positions, on the last axis. Others are not read, so they may hold anything."""


def table_of(data: Any, name: str, wanted: Sequence[str] = (), as_row: bool = False) -> Table | None:
    """None if `data` has no column labels. A Series or 1-D DataArray has them only `as_row`."""
    if type(data) is np.ndarray and data.dtype.kind in "biuf":
        return None
    if isinstance(data, np.ndarray | np.void) and data.dtype.names:
        return _by_column(list(data.dtype.names), data, name)
    if is_xarray(data) and data.ndim > (not as_row):
        return _of_data_array(data, name, wanted)
    if is_pandas(data) and data.ndim == 2:
        return _of_pandas(data, name)
    if isinstance(data, Mapping):
        return _of_mapping(data, name)
    if has(data, "_fields"):
        return _of_records([data], name, wanted, alone=True)
    if has(data, "collect_schema") and not has(data, "__len__"):
        raise TypeError(f"{name} is a lazy frame: pass its collect()")
    for attribute in "column_names", "colnames", "columns":
        if has(data, attribute):
            return _by_column(list(getattr(data, attribute)), data, name)
    if table := _of_structs(unwrapped(data), name, wanted):
        return table
    if is_pandas(data):
        is_row = as_row and is_one_row(data)
        return Table(list(data.index), lambda at: real_array(data.iloc[list(at)], name)) if is_row else None
    return _by_column(list(data.keys()), data, name) if has(data, "keys") else None


def _stacked(labels: list[Any], column: Callable[[int], Any], name: str) -> Table:
    def take(positions: Sequence[int]) -> Floats:
        columns = [real_array(column(j), f"column {j} ({labels[j]!r}) of {name}") for j in positions]
        if len({column.shape for column in columns}) > 1:
            raise ValueError(f"the columns of {name} must have the same length")
        return np.moveaxis(np.stack(columns), 0, -1)

    return Table(labels, take)


def _by_column(labels: list[Any], data: Any, name: str) -> Table:
    return _stacked(labels, lambda j: data[labels[j]], name)


def _of_pandas(frame: Any, name: str) -> Table:
    labels = list(frame.columns)

    def take(positions: Sequence[int]) -> Floats:
        whole = list(positions) == list(range(len(labels)))
        if whole and all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in frame.dtypes.tolist()):
            array = frame.to_numpy()  # a view, if pandas holds the columns as one block
            if array.dtype.kind == "f":
                return real_array(array, name)
        return _by_column(labels, frame, name).take(positions)

    return Table(labels, take)


def column_axis(array: Any, wanted: Sequence[str]) -> int:
    """The axis of a DataArray whose coordinates have the wanted names, or else its last."""
    last: int = array.ndim - 1
    for axis in range(last, -1, -1) if wanted and last else ():
        if (index := axis_labels(array, axis)) is not None and set(wanted) <= set(map(str, index)):
            return axis
    return last


def _of_data_array(array: Any, name: str, wanted: Sequence[str]) -> Table | None:
    axis = column_axis(array, wanted)
    if (index := axis_labels(array, axis)) is None:
        return None

    def take(positions: Sequence[int]) -> Floats:
        whole = list(positions) == list(range(len(index)))
        return np.moveaxis(real_array(array if whole else array.isel({array.dims[axis]: positions}), name), axis, -1)

    return Table(list(index), take)


def _of_mapping(mapping: Mapping[Any, Any], name: str) -> Table:
    labels = list(mapping)

    def take(positions: Sequence[int]) -> Floats:
        columns = [mapping[labels[j]] for j in positions]
        if any(map(is_lazy, columns)):
            columns = _dask.computed(columns, f"the columns of {name}")
        index = common_index(columns, name)
        cells = dict(zip(positions, columns, strict=True))

        def aligned(j: int) -> Any:
            own = axis_labels(cells[j], 0)
            if own is None or own.equals(index):
                return cells[j]
            places = own.get_indexer(index)  # -1 where the column lacks the row, which picks the NaN
            return np.append(real_array(cells[j], f"column {j} ({labels[j]!r}) of {name}"), np.nan)[places]

        return _stacked(labels, aligned, name).take(positions)

    return Table(labels, take)


def _of_structs(data: Any, name: str, wanted: Sequence[str]) -> Table | None:
    """A sequence whose items are labelled rows."""
    if is_arrow(data):
        found = _arrow.fields(data)
        return None if found is None else _stacked(found[0], found[1].__getitem__, name)
    if has(data, "struct") and has(data, "null_count"):
        return table_of(data.struct.unnest(), name) if hasattr(data.dtype, "fields") else None
    if is_sequence(data) or (type(data) is np.ndarray and data.dtype.kind == "O" and data.ndim == 1):
        first = next((row for row in data if row is not None), None)
        return None if record_labels(first) is None else _of_records(data, name, wanted)
    return None


def _cells_by_label(row: Any, name: str) -> Any:
    if row is None or type(row) is dict:
        return row or {}
    labels = record_labels(row)
    if labels is None and is_pandas(row) and is_numbering(row.index):
        labels = list(row.index)
    if labels is None:
        raise TypeError(f"{name} mixes labelled rows with others: label every row, or none")
    if is_pandas(row) or is_xarray(row):
        cells = dict(zip(labels, unwrapped(row), strict=True))
    else:
        cells = dict(zip(labels, row, strict=True)) if has(row, "_fields") else {key: row[key] for key in labels}
    if len(cells) < len(labels):
        raise ValueError(f"a row of {name} has a label more than once")
    return cells


def _of_records(rows: Any, name: str, wanted: Sequence[str], alone: bool = False) -> Table:
    """As in pandas, a label that a row lacks is a missing cell."""
    if has(rows[0], "_fields") and len(set(map(type, rows))) == 1:
        labels = list(rows[0]._fields)
        keys: Sequence[Any] = range(len(labels))
        records = rows
    else:
        records = [_cells_by_label(row, name) for row in rows]
        keys = labels = list(dict.fromkeys(label for record in records for label in record))
        records = [record if len(record) == len(keys) else dict.fromkeys(keys) | record for record in records]
    if has(rows[0], "_fields") and labels[:1] == ["Index"] and "Index" not in wanted:  # itertuples() adds it
        labels, keys = labels[1:], keys[1:]
    if alone:
        return _of_mapping({label: records[0][key] for label, key in zip(labels, keys, strict=True)}, name)
    return _stacked(labels, lambda j: [record[keys[j]] for record in records], name)
