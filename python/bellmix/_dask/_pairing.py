"""Keeps the rows of several inputs together. A shuffle leaves rows in another order each time that it is computed."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import dask
import numpy as np
lazy import dask.dataframe as dd
lazy import pandas as pd
lazy from dask.dataframe.dask_expr._expr import are_co_aligned

from .._data import axis_labels, is_lazy, misordered

# An array keeps no more of the frame that it came from than the names of its tasks.
_SHUFFLE = re.compile(r"(disk|task|simple|p2p)shuffle|shuffle-(partition|transfer)|hash-?join")


def is_frame(data: Any) -> bool:
    """True of a Dask frame, Series or index."""
    return is_lazy(data) and hasattr(type(data), "map_partitions") and getattr(data, "ndim", 0) > 0


def from_one_frame(inputs: Sequence[Any]) -> bool:
    return all(map(is_frame, inputs)) and are_co_aligned(*(frame.expr for frame in inputs))


def over_partitions(function: Callable[..., Any], frames: Sequence[Any], meta: Any) -> Any:
    return dd.map_partitions(function, *frames, meta=meta, enforce_metadata=False, align_dataframes=False)


def _count_sources(frame: Any) -> int:
    """The steps that decide which rows a partition has, and their order: reads and shuffles."""
    steps = frame.expr.lower_completely().walk()
    return sum(bool(not step.dependencies() or _SHUFFLE.search(type(step).__name__.lower())) for step in steps)


def joint_tasks(function: Callable[..., Any], frames: Sequence[Any]) -> tuple[dict[Any, Any], list[Any]]:
    """A graph and its keys: a call for each partition, whose arguments come from one computation of it."""
    joint = over_partitions(function, frames, frames[0]._meta)
    # To drop unused columns, Dask's optimiser may give each argument a read or a shuffle of its own.
    optimised = joint.optimize(fuse=False)
    safe = optimised if len(frames) == 1 or _count_sources(optimised) <= _count_sources(joint) else joint
    lowered = safe.expr.lower_completely()
    return dict(lowered.__dask_graph__()), lowered.__dask_keys__()


def _joint_results(function: Callable[..., Any], frames: Sequence[Any]) -> Any:
    return dask.base.get_scheduler(collections=frames)(*joint_tasks(function, frames))


def _shuffles(data: Any) -> frozenset[str]:
    keys = data.__dask_graph__() if is_lazy(data) else ()
    return frozenset(filter(_SHUFFLE.search, {str(key[0] if isinstance(key, tuple) else key) for key in keys}))


def check_positions(inputs: Sequence[Any], what: str) -> None:
    """Inputs can be paired by position if none is shuffled, or all are arrays cut from the same shuffle."""
    shuffles = {_shuffles(data) for data in inputs}
    if any(shuffles) and (len(shuffles) > 1 or any(map(is_frame, inputs))):
        raise ValueError(
            f"{what} cannot be paired by position, since Dask's merge, shuffle, sort or set_index leaves rows in "
            "another order each time. Pass columns of one Dask frame, as in frame[['x', 'y']] and frame['w'], and not "
            "their arrays, or persist() the frame first"
        )


def _index_sums(index: Any) -> tuple[int, int, int]:
    hashes = pd.util.hash_pandas_object(index, index=False).to_numpy()
    return len(hashes), int(hashes.sum()), int((hashes * np.arange(len(hashes), dtype=np.uint64)).sum())


def _fingerprints(data: Any) -> tuple[int, int]:
    """Of an index: one that ignores its order, and one that does not."""
    parts = _joint_results(_index_sums, [data.index]) if is_frame(data) else [_index_sums(axis_labels(data, 0))]
    first = unordered = ordered = 0
    for size, plain, by_position in parts:
        first, unordered, ordered = first + size, unordered + plain, ordered + by_position + first * plain
    return unordered % 2**64, ordered % 2**64


def check_indexes(first: Any, second: Any, names: tuple[str, str]) -> None:
    """Refuses the same labels in another order, without gathering them."""
    if all(is_frame(data) or axis_labels(data, 0) is not None for data in (first, second)):
        one, other = _fingerprints(first), _fingerprints(second)
        if one[0] == other[0] and one[1] != other[1]:
            raise misordered(*names)


def _tuple(*parts: Any) -> tuple[Any, ...]:
    return parts


def computed(inputs: Sequence[Any], what: str) -> list[Any]:
    """The inputs in memory, with their rows in the same order."""
    if from_one_frame(inputs):
        parts = _joint_results(_tuple, inputs)
        return [
            own[0].append(list(own[1:])) if isinstance(own[0], pd.Index) else pd.concat(own)
            for own in zip(*parts, strict=True)
        ]
    check_positions(inputs, what)
    results = iter(dask.compute(*filter(is_lazy, inputs)))
    return [next(results) if is_lazy(data) else data for data in inputs]
