"""Any input as a plain Dask array of numbers."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.task_spec import Alias

from .._data import (
    Floats,
    axis_labels,
    chosen_columns,
    column_axis,
    column_names,
    is_lazy,
    is_xarray,
    read,
    real_array,
    without_unit,
)
from ._pairing import is_frame, joint_tasks


def _floats(array: Any, name: str) -> Any:
    sample = without_unit(array, name)._meta
    dtype = real_array(sample if sample.dtype.kind != "O" else np.empty(0), name).dtype
    if type(sample) is np.ndarray and sample.dtype.kind in "biuf":
        return array  # converted where it is used, so that it stays small until then
    return array.map_blocks(real_array, name, meta=np.empty((0,) * array.ndim, dtype))


def plain_array(data: Any, name: str, wanted: Sequence[str] = (), multivariate: bool = True) -> tuple[Any, list[str]]:
    """The array and the names of its columns, which are those `wanted` if both sides have names."""
    if is_xarray(data):
        array = _floats(data.data, name)
        axis = column_axis(data, wanted) if data.ndim > (not (wanted and multivariate)) else None
        index = None if axis is None else axis_labels(data, axis)
        if index is None or (not multivariate and not set(wanted) & set(map(str, index))):
            return array, []
        labels = list(index)
        positions = list(chosen_columns(labels, wanted, name))
        array = da.moveaxis(array, axis, -1)[..., positions]
    elif data.dtype.names:
        labels = list(data.dtype.names)
        positions = list(chosen_columns(labels, wanted, name))
        columns = [_floats(data[labels[j]], f"column {j} ({labels[j]!r}) of {name}") for j in positions]
        array = da.stack(columns, axis=-1, allow_unknown_chunksizes=True)
    else:
        return _floats(data, name), []
    names = column_names([labels[j] for j in positions], wanted)
    return array[..., 0] if wanted and names and not multivariate else array, names


def with_known_sizes(array: Any) -> Any:
    return array.copy().compute_chunk_sizes() if np.isnan(array.shape).any() else array


def of_frames(function: Callable[..., Floats], frames: Sequence[Any]) -> Any:
    """The array that `function` makes of the frames' partitions. Their empty samples raise any error of types now."""
    sample = function(*(frame._meta for frame in frames))
    graph, keys = joint_tasks(function, frames)
    name, others = f"bellmix-rows-{uuid.uuid4().hex}", sample.shape[1:]
    for i, key in enumerate(keys):
        block = name, i, *(0 for _ in others)
        graph[block] = Alias(block, key)
    return with_known_sizes(da.Array(graph, name, ((np.nan,) * len(keys), *((n,) for n in others)), meta=sample))


def numbers(data: Any, name: str) -> Floats:
    return read(data, name)[0]


def as_array(data: Any, name: str) -> Any:
    """An array of known shape, from data that may be in memory."""
    if not is_lazy(data):
        return da.asarray(numbers(data, name))
    if is_frame(data):
        return of_frames(partial(numbers, name=name), [data])
    return with_known_sizes(plain_array(data, name)[0])
