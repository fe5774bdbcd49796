"""Whether the rows of several containers belong together."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
lazy import pandas as pd

from ._containers import axis_labels, is_lazy, is_xarray
lazy from .. import _dask


def _differ(indexes: Sequence[Any]) -> bool:
    known = [index for index in indexes if index is not None]
    return not all(index.equals(known[0]) for index in known[1:])


def common_index(columns: Sequence[Any], name: str) -> Any:
    """The index that pandas would give to a frame of these columns, or None if they have none."""
    arrays = [column for column in columns if is_xarray(column) and column.ndim]
    if len({array.dims for array in arrays}) > 1 or any(
        _differ([axis_labels(array, axis) for array in arrays])
        for axis in range(arrays[0].ndim if arrays and arrays[0].ndim > 1 else 0)
    ):
        raise ValueError(
            f"the columns of {name} have different dimensions or coordinates: pass them through xarray.broadcast()"
        )
    indexes = [axis_labels(column, 0) for column in columns]
    if not _differ(indexes):
        return next((index for index in indexes if index is not None), None)
    if any(index is None or not index.is_unique for index in indexes):
        raise ValueError(
            f"the columns of {name} have different indexes, which cannot be aligned since a label repeats or a column "
            "has none. Give them one index, or pass each one's to_numpy() to pair them by position"
        )
    return pd.DataFrame({j: pd.Series(0, index) for j, index in enumerate(indexes)}).index


def misordered(first: str, second: str) -> ValueError:
    return ValueError(
        f"{second} has the labels of {first} in another order, so it is unclear what belongs together. Pass its "
        f"to_numpy() to pair them by position, or reindex() it like {first} to pair them by label"
    )


def _is_permutation(first: Any, second: Any) -> bool:
    if first is None or second is None or (len(first), first.nlevels) != (len(second), second.nlevels):
        return False
    return not first.equals(second) and bool(first.isin(second).all() and second.isin(first).all())


def row_index(data: Any, name: str) -> Any:
    """The labels of the rows of a pandas or xarray object or a mapping of them, or None."""
    if not isinstance(data, Mapping):
        return axis_labels(data, 0)
    columns = [column for column in data.values() if axis_labels(column, 0) is not None]
    return common_index(columns[:1] if hasattr(type(data), "data_vars") else columns, name)


def _index_on(data: Any, axis: int, name: str) -> Any:
    if axis == 0:
        return row_index(data, name)
    return pd.Index(list(data)) if axis == 1 and isinstance(data, Mapping) else axis_labels(data, axis)


def check_same_order(first: Any, second: Any, names: tuple[str, str], axes: Sequence[int] = (0,)) -> None:
    """Refuses to pair by position what labels would pair otherwise. `second` lies along these axes of `first`."""
    if type(second) is np.ndarray and type(first) is np.ndarray:
        return
    by_position = isinstance(first, Mapping) and 0 in axes and axis_labels(second, 0) is None
    if by_position and _differ([axis_labels(column, 0) for column in first.values()]):
        raise ValueError(
            f"the columns of {names[0]} have different indexes, so {names[1]} cannot be paired with its rows by "
            "position. Make one frame of them all"
        )
    if is_xarray(first) and is_xarray(second):
        dims = [first.dims[axis] for axis in axes if axis < first.ndim]
        if second.ndim == len(dims) and set(second.dims) <= set(first.dims) and list(second.dims) != dims:
            raise ValueError(f"{names[1]} has the dimensions {second.dims}, but must have {tuple(dims)} of {names[0]}")
    for own, axis in enumerate(axes):
        if own and isinstance(first, Mapping) and isinstance(second, Mapping):
            permuted = list(first) != list(second) and set(first) == set(second)
        else:
            index = axis_labels(second, own)
            permuted = index is not None and _is_permutation(_index_on(first, axis, names[0]), index)
        if permuted:
            raise misordered(*names)


def together(data: Any, *by_row: Any, name: str = "X") -> tuple[Any, ...]:
    """Data, and weights or labels, in memory. If they come from one Dask frame, one computation gives them all."""
    given = [each for each in by_row if each is not None]
    if not given or all(type(each) is np.ndarray for each in (data, *given)):
        return data, *by_row
    is_mapping = isinstance(data, Mapping)
    parts = [*(data.values() if is_mapping else [data]), *given]
    if not any(map(is_lazy, parts)):
        return data, *by_row
    parts = _dask.computed(parts, f"{name} and {'sample_weight' if by_row[0] is not None else 'labels'}")
    rest = iter(parts[-len(given) :])
    computed = dict(zip(data, parts, strict=False)) if is_mapping else parts[0]
    return computed, *(None if each is None else next(rest) for each in by_row)
