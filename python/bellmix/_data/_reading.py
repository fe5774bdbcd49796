"""Reads any container, and matches its columns to a model's."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._cells import READ_IN_PLACE, real_array
from ._containers import Array, Floats, in_memory, is_numbering, is_pandas, is_xarray
from ._tables import Table, table_of

_MOST_NAMES_SHOWN = 30


def labels_of(value: Any, name: str) -> list[Any] | None:
    """The labels of a frame's columns or of one row's cells, or None."""
    if type(value) in (float, int):
        return None
    table = table_of(value, name, as_row=True)
    return None if table is None else table.labels


def column_names(labels: Sequence[Any], wanted: Sequence[str] = ()) -> list[str]:
    """Labels as text. The numbering that pandas gives to an unnamed frame names nothing, unless those are `wanted`."""
    names = [str(label) for label in labels]
    return names if not is_numbering(labels) or (wanted and set(wanted) <= set(names)) else []


def chosen_columns(labels: Sequence[Any], wanted: Sequence[str], name: str) -> Sequence[int]:
    """The positions of a model's columns: by name if both sides have names, and otherwise all."""
    names = column_names(labels, wanted) if wanted else []
    if not names:
        return range(len(labels))
    places = {label: j for j, label in enumerate(names)}
    if missing := [column for column in wanted if column not in places]:
        raise ValueError(
            f"{name} has no column {missing[0]!r}; the model has {list(wanted)}, and {name} has "
            f"{names[:_MOST_NAMES_SHOWN]}. Rename them, or pass a plain array to match by position"
        )
    if len(places) < len(names):
        _refuse_repeats(names, wanted, name)
    return [places[column] for column in wanted]


def _refuse_repeats(labels: Sequence[Any], chosen: Sequence[Any], name: str) -> None:
    counts = Counter(labels)
    if repeated := [label for label in chosen if counts[label] > 1]:
        raise ValueError(f"{name} has more than one column named {repeated[0]!r}")


def _taken(table: Table, positions: Sequence[int], name: str) -> Floats:
    if not positions:
        raise ValueError(f"{name} has no columns")
    _refuse_repeats(table.labels, [table.labels[j] for j in positions], name)
    return table.take(positions)


def read(data: Any, name: str = "X") -> tuple[Floats, list[str]]:
    """The numbers in any container, and its column names if it has some."""
    if type(data) is np.ndarray and data.dtype in READ_IN_PLACE:
        return data, []
    if type(data) in (float, int):
        return real_array(data, name), []
    data = in_memory(data)
    if (table := table_of(data, name)) is None:
        return real_array(data, name), []
    return _taken(table, range(len(table.labels)), name), column_names(table.labels)


def _is_renumbered(labels: Sequence[Any]) -> bool:
    return all(isinstance(label, int) for label in labels) and not is_numbering(labels) and is_numbering(sorted(labels))


def read_as(data: Any, columns: Sequence[str], multivariate: bool, name: str = "X") -> Floats:
    """The numbers for a model with these column names. Frames are matched by name, and may have other columns too."""
    if type(data) is np.ndarray and data.dtype in READ_IN_PLACE:
        return data
    data = in_memory(data)
    table = table_of(data, name, columns, as_row=multivariate)
    # To a law of one value, the coordinates of a grid are places and not columns.
    if table is None or (is_xarray(data) and not multivariate and not _has_text(table.labels, columns)):
        return real_array(data, name)
    if multivariate and not columns and _is_renumbered(table.labels):
        raise ValueError(
            f"{name} has its columns numbered {table.labels[:_MOST_NAMES_SHOWN]}, and the model has no names. Sort "
            "them to match by number, or pass a plain array to match by position"
        )
    array = _taken(table, chosen_columns(table.labels, columns, name), name)
    return array[..., 0] if columns and not multivariate and column_names(table.labels, columns) else array


def _has_text(labels: Sequence[Any], wanted: Sequence[str]) -> bool:
    return any(isinstance(label, str) or str(label) in wanted for label in labels)


def read_rows(data: Any, columns: Sequence[str] = (), multivariate: bool = True) -> tuple[Floats, list[str]]:
    """Data to fit: a sequence or a table, matched to `columns` if there are some."""
    array, names = (read_as(data, columns, multivariate), list(columns)) if columns else read(data)
    if array.ndim not in (1, 2):
        raise ValueError(f"X must have shape (n,) or (n, d), but has shape {array.shape}")
    if array.ndim == 1 and len(names) > 1:
        raise ValueError(f"X must have shape (n, {len(names)}) for the columns {names}, but has shape {array.shape}")
    return array, names


def with_columns_replaced(data: Any, columns: Sequence[str], cells: Array) -> Any:
    """A copy of a pandas or Polars frame, with new cells in the columns that `read_as` would take. Otherwise None."""
    is_polars = hasattr(type(data), "with_columns")
    if not is_polars and not (is_pandas(data) and data.ndim == 2):
        return None
    labels = list(data.columns)
    chosen = [labels[j] for j in chosen_columns(labels, columns, "X")]
    if is_polars:
        return data.with_columns(**dict(zip(chosen, cells.T, strict=True)))
    copy = data.copy()
    for label, column in zip(chosen, cells.T, strict=True):
        copy[label] = column
    return copy
