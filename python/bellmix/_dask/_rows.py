"""Rows to fit. Workers answer the core's requests where the rows are, so only models, statistics and samples travel."""

import itertools
import uuid
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import dask
import distributed
import numpy as np
from dask.task_spec import Task, TaskRef
from distributed.system import MEMORY_LIMIT

from .. import _core
from .._data import Floats, read_rows, real_array
from ._arrays import as_array, numbers, of_frames, plain_array, with_known_sizes
from ._pairing import check_indexes, check_positions, from_one_frame, is_frame

_FAN_IN = 16
# The most of the workers' memory that a fit will fill, to save computing the array again for each pass.
_SHARE_OF_MEMORY = 0.35


def _answer(request: bytes, first_row: int, use_threads: bool, names: Sequence[str], rows: Any, *by_row: Any) -> bytes:
    given = {name: real_array(each, name) for name, each in zip(names, by_row, strict=True)}
    return _core.answer(
        request, real_array(rows, "X"), first_row, given.get("sample_weight"), given.get("labels"), use_threads
    )


def _combine(request: bytes, *answers: bytes) -> bytes:
    return _core.combine(request, answers)


def _memory(scheduler: Any) -> float:
    client = getattr(scheduler, "__self__", None)
    if not isinstance(client, distributed.Client):
        return float(MEMORY_LIMIT)
    return float(
        sum(
            worker["memory_limit"] or MEMORY_LIMIT for worker in client.scheduler_info(n_workers=-1)["workers"].values()
        )
    )


def _partition(columns: Sequence[str], multivariate: bool, names: Sequence[str], part: Any, *by_row: Any) -> Floats:
    """The rows of one partition of a frame, with any weights and labels as last columns."""
    rows = read_rows(part, columns, multivariate)[0]
    extra = [numbers(each, name) for name, each in zip(names, by_row, strict=True)]
    for name, each in zip(names, extra, strict=True):
        if each.shape not in ((len(rows),), (len(rows), 1)):
            raise ValueError(f"{name} must have one entry for each row, but has shape {each.shape}")
    return np.column_stack([rows, *extra]) if extra else rows


def _frame_arrays(
    frame: Any, by_row: Mapping[str, Any], columns: Sequence[str], multivariate: bool
) -> tuple[list[Any], list[str]]:
    """The rows of a frame, then what other frames hold for each of them, and the names."""
    sample, names = read_rows(frame._meta, columns, multivariate)
    array = of_frames(partial(_partition, columns, multivariate, list(by_row)), [frame, *by_row.values()])
    if not by_row:
        return [array], names
    rows = array[:, : -len(by_row)] if sample.ndim == 2 else array[:, 0]
    return [rows, *(array[:, j] for j in range(-len(by_row), 0))], names


def _arrays(
    data: Any, by_row: Mapping[str, Any], columns: Sequence[str], multivariate: bool
) -> tuple[list[Any], list[str]]:
    if by_row and from_one_frame([data, *by_row.values()]):
        return _frame_arrays(data, by_row, columns, multivariate)
    for name, each in by_row.items():
        check_positions([data, each], f"X and {name}")
        check_indexes(data, each, ("X", name))
    if is_frame(data):
        arrays, names = _frame_arrays(data, {}, columns, multivariate)
    else:
        rows, names = plain_array(data, "X", columns, multivariate)
        arrays, names = [with_known_sizes(rows)], list(columns) or names
    return [*arrays, *(as_array(each, name) for name, each in by_row.items())], names


class DaskRows:
    """The partitions of a Dask array or frame, as the core asks them. `by_row` has any sample_weight and labels."""

    def __init__(self, data: Any, by_row: Mapping[str, Any], columns: Sequence[str], multivariate: bool) -> None:
        (rows, *given), self.names = _arrays(data, by_row, columns, multivariate)
        if rows.ndim not in (1, 2) or rows.size == 0:
            raise ValueError(f"X must have shape (n,) or (n, d) with some rows, but has shape {rows.shape}")
        self.shape = tuple(int(n) for n in rows.shape)
        self._channels = list(by_row)
        arrays = [rows.rechunk({1: -1}) if rows.ndim == 2 else rows]
        for name, each in zip(by_row, given, strict=True):
            if each.shape not in (self.shape[:1], (self.shape[0], 1)):
                raise ValueError(f"{name} must have shape {self.shape[:1]}, but has shape {each.shape}")
            arrays.append((each[:, 0] if each.ndim == 2 else each).rechunk(arrays[0].chunks[:1]))
        self._get = dask.base.get_scheduler(collections=arrays)
        budget = _SHARE_OF_MEMORY * _memory(self._get)
        if sum(array.nbytes for array in arrays) < budget:
            arrays = list(dask.persist(*arrays))
        elif given and arrays[1].nbytes < budget and arrays[0].dask.layers.keys().isdisjoint(arrays[1].dask.layers):
            arrays[1] = arrays[1].persist()  # weights that share a source with the rows are computed with them
        self._persisted = arrays  # the cluster keeps the data while these live
        arrays = list(dask.optimize(*arrays))
        self._graph = {key: task for array in arrays for key, task in array.__dask_graph__().items()}
        keys = zip(*(dask.core.flatten(array.__dask_keys__()) for array in arrays), strict=True)
        sizes = arrays[0].chunks[0]
        firsts = itertools.accumulate(sizes, initial=0)
        self._partitions = [(int(first), own) for own, first, size in zip(keys, firsts, sizes, strict=False) if size]

    def ask(self, request: bytes) -> bytes:
        token = uuid.uuid4().hex
        alone = len(self._partitions) == 1
        level = [
            Task(
                (f"bellmix-answer-{token}", i),
                partial(_answer, request, first, alone, self._channels),
                *map(TaskRef, keys),
            )
            for i, (first, keys) in enumerate(self._partitions)
        ]
        tasks = list(level)
        while len(level) > _FAN_IN:
            name = f"bellmix-combine-{token}-{len(level)}"
            level = [
                Task((name, i), partial(_combine, request), *(task.ref() for task in level[i : i + _FAN_IN]))
                for i in range(0, len(level), _FAN_IN)
            ]
            tasks += level
        graph = self._graph | {task.key: task for task in tasks}
        return _core.combine(request, self._get(graph, [task.key for task in level]))
