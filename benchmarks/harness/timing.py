"""Timing single calls."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def timed[T](call: Callable[[], T]) -> tuple[float, T]:
    """Returns the seconds that a call took, and its result."""
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def best_time[T](call: Callable[[], T], budget: float = 0.6) -> tuple[float, T]:
    """Returns the least seconds of a call that is repeated for about `budget` seconds, and its result."""
    best, result = timed(call)
    if best > 4 * budget:
        return best, result
    end = time.perf_counter() + budget
    while time.perf_counter() < end:
        # Very short calls are timed in batches, to leave out the clock.
        batch = range(max(1, int(2e-4 / best)))
        start = time.perf_counter()
        for _ in batch:
            call()
        best = min(best, (time.perf_counter() - start) / len(batch))
    return best, result
