"""Checks on the types of arguments. The core checks their values."""

import numbers
import operator
import os
from typing import Any

import numpy as np

from ._data import NOT_REAL, Floats, check_same_order, in_memory, is_lazy, read, real_array, without_unit
lazy from . import _dask

type RandomState = int | np.integer[Any] | np.random.Generator | np.random.RandomState | None


def count(value: Any, name: str) -> int:
    value = value if type(value) is int else without_unit(value, name)
    if isinstance(value, bool) or not hasattr(value, "__index__") or np.ndim(value) != 0:
        raise TypeError(f"{name} must be an integer, but is {value!r:.60}")
    whole: int = operator.index(value)
    if not 0 <= whole < 2**62:
        raise ValueError(f"{name} must not be negative, but is {whole}" if whole < 0 else f"{name} is too large")
    return whole


def number(value: Any, name: str) -> float:
    if type(value) in (float, int):
        return float(value)
    value = without_unit(in_memory(value), name)
    is_flag = isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", "") == "b"
    is_scalar = isinstance(value, (numbers.Real, *NOT_REAL)) or getattr(value, "ndim", None) == 0
    if is_flag or not is_scalar or isinstance(value, str | bytes | complex):
        raise TypeError(f"{name} must be a number, but is {value!r:.60}")
    return float(real_array(value, name))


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


def row_values(values: Any, name: str, X: Any = None) -> Floats | None:
    """One number for each row, by position. With X, an index that says otherwise is refused."""
    if values is None:
        return None
    if is_lazy(values):
        values = _dask.computed([X, values], f"X and {name}")[1]
    check_same_order(X, values, ("X", name))
    numbers = read(values, name)[0]
    if numbers.ndim == 0 or numbers.size != len(numbers):
        raise ValueError(f"{name} must have one entry for each row, but has shape {numbers.shape}")
    return numbers.reshape(-1)


def row_weights(sample_weight: Any, X: Any = None) -> Floats | None:
    return row_values(sample_weight, "sample_weight", X)


def row_labels(labels: Any, X: Any = None) -> Floats | None:
    try:
        return row_values(labels, "labels", X)
    except TypeError as error:
        error.add_note("labels are the indices of components: pandas.factorize() numbers classes, with -1 for missing")
        raise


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
