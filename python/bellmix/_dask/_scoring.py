"""Lazy results, computed where the rows are by the method that takes rows in memory."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import dask.array as da
import numpy as np
lazy import pandas as pd

from .._data import chosen_columns, is_lazy, is_xarray
from ._arrays import as_array, numbers, plain_array
from ._pairing import check_indexes, check_positions, from_one_frame, is_frame, over_partitions


def _indexed(method: Callable[..., Any], per_cell: bool, part: Any, *others: Any) -> Any:
    result = method(part, *others)
    if not isinstance(result, np.ndarray) or result.ndim > 2:
        return result
    index = part if isinstance(part, pd.Index) else part.index
    if result.ndim == 1:
        return pd.Series(result, index, copy=False)
    return pd.DataFrame(result, index, part.columns if per_cell and result.shape == part.shape else None, copy=False)


def _pieces(frame: Any, columns: Sequence[str]) -> list[Any]:
    """The columns to read, as a first and the rest.

    Dask keeps one shuffle for a frame and its scores only if it sees which columns they need. It sees that in a
    selection, but drops one that selects everything.
    """
    if frame.ndim == 1:
        return [frame]
    first, *rest = (frame.columns[j] for j in chosen_columns(list(frame.columns), columns, "X"))
    return [frame[first], frame[rest]] if rest else [frame[first]]


def _rejoined(function: Callable[..., Any], counts: Sequence[int], *pieces: Any) -> Any:
    """`counts` has the number of pieces of each frame, and 0 for a Series."""
    rest = iter(pieces)
    return function(*(pd.concat(list(islice(rest, count)), axis=1) if count else next(rest) for count in counts))


def _over_frames(method: Callable[..., Any], frames: Sequence[Any], per_cell: bool, columns: Sequence[str] = ()) -> Any:
    samples = [frame._meta for frame in frames]
    keeps_columns = isinstance(method(*samples), pd.DataFrame)
    pieces = [_pieces(frame, () if keeps_columns else columns) for frame in frames]
    counts = [len(own) * (frame.ndim == 2) for frame, own in zip(frames, pieces, strict=True)]
    function = partial(_indexed, method, per_cell)
    return over_partitions(partial(_rejoined, function, counts), list(chain(*pieces)), function(*samples))


def scored(method: Callable[[Any], Any], data: Any, columns: Sequence[str] = (), width: int | None = None) -> Any:
    """`method` over each part. It maps rows of `width` cells, or with None each cell. An empty part checks columns."""
    if is_frame(data):
        if width is not None and data.ndim == 1:
            raise ValueError(f"X must have {width} columns, but is a Dask Series: pass a frame")
        return _over_frames(method, [data], width is None, columns)
    if not isinstance(data, da.Array) and not is_xarray(data):
        return method(data.compute())  # one number, such as the mean of a column
    array = plain_array(data, "X", columns, width is not None)[0]
    if width is not None and (array.ndim == 0 or (array.shape[-1] != width and not np.isnan(array.shape[-1]))):
        raise ValueError(f"X must have {width} columns on its last axis, but has shape {array.shape}")
    sample = method(np.empty((0,) if width is None else (0, width)))
    kept = range(array.ndim - (width is not None))
    added = dict(enumerate(sample.shape[1:], array.ndim))
    axes = (*kept, *added)
    meta = np.empty((0,) * len(axes), sample.dtype)
    return da.blockwise(method, axes, array, tuple(range(array.ndim)), new_axes=added, concatenate=True, meta=meta)


def _with_numbers(function: Callable[..., Any], fixed: dict[int, Any], *varying: Any) -> Any:
    rest = iter(varying)
    return function(*(fixed[i] if i in fixed else next(rest) for i in range(len(fixed) + len(varying))))


def elementwise(function: Callable[..., Any], arguments: Sequence[Any], names: Sequence[str]) -> Any:
    """A function of arguments that broadcast, some of them lazy."""
    named = list(zip(names, arguments, strict=True))
    fixed = {i: each for i, (name, each) in enumerate(named) if not is_lazy(each) and numbers(each, name).ndim == 0}
    varying = {name: each for i, (name, each) in enumerate(named) if i not in fixed}
    function = partial(_with_numbers, function, fixed)
    (first_name, first), *others = varying.items()
    if not others:
        return scored(function, first)
    if from_one_frame(list(varying.values())):
        return _over_frames(function, list(varying.values()), True)
    check_positions(list(varying.values()), " and ".join(varying))
    for name, other in others:
        check_indexes(first, other, (first_name, name))
    arrays = da.broadcast_arrays(*(as_array(each, name) for name, each in varying.items()))
    return da.map_blocks(function, *arrays, meta=np.empty((0,) * arrays[0].ndim))
