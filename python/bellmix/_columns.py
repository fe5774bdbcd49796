"""Arguments that name columns, or have a value for each."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._arguments import number
from ._data import column_names, in_memory, is_pandas, is_xarray, labels_of, read, row_index


def column(key: Any, names: Sequence[str], width: int) -> int:
    """A column's index, from its name or from an index that may count from the end."""
    if not isinstance(key, str | bool) and hasattr(key, "__index__") and -width <= key < width:
        if str(key) in names and names.index(str(key)) != key % width:
            raise ValueError(f"column {key} could be an index or a name: pass the name as text, as in '{key}'")
        return int(key) % width
    if str(key) not in names:
        known = f"the columns are {list(names)}" if names else f"there are {width}, with no names"
        raise ValueError(f"there is no column {key!r}: {known}")
    return names.index(str(key))


def labels_to_match(value: Any, names: Sequence[str], name: str) -> list[Any] | None:
    """None if `value` goes by position: it has no labels, or has names where the columns have none."""
    labels = labels_of(value, name)
    if labels is None or isinstance(value, Mapping):
        return labels
    if not column_names(labels, names):
        return None
    return labels if names or set(labels) == set(range(len(labels))) else None


def by_column(given: Any, names: Sequence[str], width: int, name: str) -> dict[int, float]:
    """A mapping or any one labelled row, keyed by index."""
    given = in_memory(given)
    if (labels := labels_of(given, name)) is None:
        raise TypeError(f"{name} must be a mapping from columns to numbers, but is a {type(given).__name__}")
    if isinstance(given, dict):
        values = [number(value, f"{name}[{key!r}]") for key, value in given.items()]
    elif len(values := read(given, name)[0].ravel().tolist()) != len(labels):
        raise ValueError(f"{name} must have one number for each of its labels {labels}, but has {len(values)}")
    pairs = {column(key, names, width): value for key, value in zip(labels, values, strict=True)}
    if len(pairs) < len(labels):
        raise ValueError(f"{name} names a column twice")
    return pairs


def _places(keys: list[Any], as_text: bool, names: Sequence[str], width: int, name: str, span: Sequence[int]) -> Any:
    """Where to find each column of `span` among `keys`."""
    if names and (as_text or set(map(str, keys)) <= set(names)):
        keys = [str(key) for key in keys]
    try:
        columns = [column(key, names, width) for key in keys]
    except ValueError as error:
        raise ValueError(f"{name} is labelled, but {error}") from None
    if sorted(columns) != list(span):
        wanted = [names[j] if names else j for j in span]
        raise ValueError(f"{name} is labelled {keys}, but it must have one value for each of the columns {wanted}")
    return np.argsort(columns)


def in_column_order(value: Any, names: Sequence[str], width: int, name: str, span: Sequence[int] | None = None) -> Any:
    """A labelled row or square table as plain values. It must cover `span`, or else every column."""
    value = in_memory(value)
    if (keys := labels_to_match(value, names, name)) is None:
        return value
    span = range(width) if span is None else span
    is_mapping = isinstance(value, Mapping)
    order = _places(keys, not is_mapping, names, width, name, span)
    cells = read(value, name)[0]
    if cells.shape[:-1] in ((), (1,)):
        return cells.ravel()[order]
    if cells.shape != (len(keys), len(keys)):
        raise ValueError(f"{name} must have one row or be square, but has shape {cells.shape}")
    index = row_index(value, name)
    if index is None or not (column_names(index, names) or set(index) == set(keys)):
        return cells[order][:, order]
    return cells[_places(list(index), not is_mapping, names, width, f"the index of {name}", span)][:, order]


def in_row_order(value: Any, names: Sequence[str], name: str) -> Any:
    """A table with a row for each named column, as plain values."""
    value = in_memory(value)
    index = row_index(value, name)
    cells = read(value, name)[0]
    if not names or index is None or not column_names(index, names):
        return cells
    return cells[_places(list(index), True, names, len(names), f"the index of {name}", range(len(names)))]


def _own_names(value: Any, name: str, alone: bool) -> list[str]:
    labels = labels_of(value, name) or []
    # Numbers in the index of a lone Series are likelier rows than columns.
    are_rows = alone and (is_pandas(value) or is_xarray(value)) and value.ndim == 1
    return [] if are_rows and not all(isinstance(label, str) for label in labels) else column_names(labels)


def named_parameters(given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Parameters in one order of columns, and the names that labelled ones give. A matrix sets the order."""
    arrays = {name: in_memory(value) for name, value in given.items() if not isinstance(value, float | int | None)}
    labelled = [name for name, value in arrays.items() if labels_of(value, name)]
    for first in sorted(labelled, key=lambda name: name not in ("cov", "shape")):
        if names := _own_names(arrays[first], first, len(labelled) == 1):
            return given | {name: in_column_order(arrays[name], names, len(names), name) for name in labelled}, names
    return given | arrays, []
