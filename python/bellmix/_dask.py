"""Dask input. Workers answer the core's requests where the rows are, so only models, statistics and samples travel."""

import itertools
import uuid
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._data import column_names, real_array, select_by_name
from ._extras import needs_extra

with needs_extra("dask", "Dask input"):
    import dask
    import dask.array as da
    import distributed
    from dask.task_spec import Task, TaskRef
    from distributed.system import MEMORY_LIMIT

_FAN_IN = 16
# The most of the workers' memory that a fit will fill, to save computing the array again for each pass.
_SHARE_OF_MEMORY = 0.35


def _answer(request: bytes, first_row: int, use_threads: bool, rows: Any, weights: Any = None) -> bytes:
    checked = None if weights is None else real_array(weights, "sample_weight")
    return _core.answer(request, real_array(rows, "X"), first_row, checked, use_threads)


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


def _with_known_rows(data: Any) -> Any:
    if hasattr(data, "to_dask_array"):
        return data.astype("float64").to_dask_array(lengths=True)
    array = da.asarray(data)
    return array.copy().compute_chunk_sizes() if np.isnan(array.shape).any() else array


def _frame_columns(frame: Any, wanted: Sequence[str]) -> tuple[Any, list[str]]:
    labels = list(frame.columns)
    chosen = (
        [labels[j] for j in select_by_name(column_names(labels), wanted, "X")]
        if wanted and column_names(labels)
        else labels
    )
    for j, label in enumerate(chosen):
        if frame.dtypes[label].kind not in "biuf":
            raise TypeError(f"column {j} ({label!r}) of X must hold real numbers, but holds {frame.dtypes[label]}")
    return frame[chosen], column_names(chosen)


class DaskRows:
    """The partitions of a Dask array or frame, as the core asks them."""

    def __init__(self, data: Any, sample_weight: Any, wanted_columns: Sequence[str]) -> None:
        data, self.names = _frame_columns(data, wanted_columns) if hasattr(type(data), "columns") else (data, [])
        rows = _with_known_rows(data)
        if rows.ndim not in (1, 2) or rows.size == 0:
            raise ValueError(f"X must have shape (n,) or (n, d) with some rows, but has shape {rows.shape}")
        real_array(np.empty(0, rows.dtype), "X")
        self.shape = tuple(int(n) for n in rows.shape)
        arrays = [rows.rechunk({1: -1}) if rows.ndim == 2 else rows]
        if sample_weight is not None:
            is_lazy = dask.is_dask_collection(sample_weight)
            weights = _with_known_rows(sample_weight if is_lazy else real_array(sample_weight, "sample_weight"))
            if weights.shape != rows.shape[:1]:
                raise ValueError(f"sample_weight must have shape {rows.shape[:1]}, but has shape {weights.shape}")
            arrays.append(weights.rechunk(arrays[0].chunks[:1]))
        self._get = dask.base.get_scheduler(collections=arrays)
        budget = _SHARE_OF_MEMORY * _memory(self._get)
        if sum(array.nbytes for array in arrays) < budget:
            arrays = list(dask.persist(*arrays))
        elif len(arrays) == 2 and arrays[1].nbytes < budget:
            arrays[1] = arrays[1].persist()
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
            Task((f"bellmix-answer-{token}", i), partial(_answer, request, first, alone), *map(TaskRef, keys))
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
