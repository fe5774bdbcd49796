"""Checks on the types of arguments. The core checks their values."""

import numbers
import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._data import Floats, column_names, frame_labels, read

RandomState = int | np.integer[Any] | np.random.Generator | np.random.RandomState | None


def count(value: Any, name: str) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or np.ndim(value) != 0:
        raise TypeError(f"{name} must be an integer, but is {value!r:.60}")
    whole: int = operator.index(value)
    if not 0 <= whole < 2**62:
        raise ValueError(f"{name} must not be negative, but is {whole}" if whole < 0 else f"{name} is too large")
    return whole


def number(value: Any, name: str) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, float | numbers.Real):
        raise TypeError(f"{name} must be a number, but is {value!r:.60}")
    return float(value)


def optional_number(value: Any, name: str) -> float | None:
    return None if value is None else number(value, name)


def circle(period: Any, low: Any) -> dict[str, float | None]:
    return {"period": optional_number(period, "period"), "low": optional_number(low, "low")}


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, but is {value!r:.60}")
    return bool(value)


def text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, but is {value!r:.60}")
    return value


def parameters(**given: Any) -> dict[str, Any]:
    """Named numbers and arrays as the core takes them. None means unset."""
    return {
        name: value if type(value) is float else read(value, name)[0]
        for name, value in given.items()
        if value is not None
    }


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


def by_column(given: Any, names: Sequence[str], width: int, name: str) -> dict[int, float]:
    """A mapping or pandas Series from columns to numbers, keyed by index."""
    if not hasattr(given, "items"):
        raise TypeError(f"{name} must be a mapping from columns to numbers, but is a {type(given).__name__}")
    pairs = [(column(key, names, width), number(value, f"{name}[{key!r}]")) for key, value in given.items()]
    if len(dict(pairs)) < len(pairs):
        raise ValueError(f"{name} names a column twice")
    return dict(pairs)


def in_column_order(value: Any, names: Sequence[str], width: int, name: str, span: Sequence[int] | None = None) -> Any:
    """A labelled mapping, Series or square frame as plain values. It must cover `span`, or else every column."""
    keys = list(value.keys()) if hasattr(value, "iloc") else frame_labels(value)
    if keys is None or not (isinstance(value, Mapping) or (names and column_names(keys, names))):
        return value
    if not isinstance(value, Mapping) or set(map(str, keys)) <= set(names):
        keys = [str(key) for key in keys]
    try:
        columns = [column(key, names, width) for key in keys]
    except ValueError as error:
        raise ValueError(f"{name} is labelled, but {error}") from None
    span = range(width) if span is None else span
    if sorted(columns) != list(span):
        wanted = [names[j] if names else j for j in span]
        raise ValueError(f"{name} is labelled {keys}, but it must have one value for each of the columns {wanted}")
    order = np.argsort(columns)
    cells = read(value, name)[0]
    if cells.shape[:-1] in ((), (1,)):
        return cells.ravel()[order]
    if cells.shape != (len(keys), len(keys)):
        raise ValueError(f"{name} must have one row or be square, but has shape {cells.shape}")
    rows = [str(label) for label in value.index] if hasattr(value, "iloc") else []
    return cells[np.argsort([column(row, names, width) for row in rows]) if set(rows) == set(keys) else order][:, order]


def row_weights(sample_weight: Any) -> Floats | None:
    if sample_weight is None:
        return None
    weights = read(sample_weight, "sample_weight")[0]
    if weights.ndim == 0 or weights.size != len(weights):
        raise ValueError(f"sample_weight must have one entry for each row, but has shape {weights.shape}")
    return weights.reshape(-1)


def seed(random_state: Any) -> int:
    """A 64-bit seed. A generator is advanced by one draw."""
    if random_state is None:
        return int.from_bytes(os.urandom(8), "little")
    if isinstance(random_state, numbers.Integral):
        if random_state < 0:
            raise ValueError(f"random_state must not be negative, but is {random_state}")
        return int(random_state) % 2**64
    if isinstance(random_state, np.random.Generator | np.random.RandomState):
        return int.from_bytes(random_state.bytes(8), "little")
    raise TypeError(f"random_state must be None, an int, a Generator or a RandomState, but is {random_state!r:.60}")


def shape(size: Any) -> tuple[int, ...]:
    if size is None:
        return ()
    return tuple(count(n, "size") for n in (size if np.iterable(size) else [size]))
