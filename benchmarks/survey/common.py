"""What the surveys share."""

import time
from collections.abc import Callable
from typing import Any

from benchmarks.harness.timing import best_time

Comparison = tuple[str, float, float]  # a name, our seconds, and those of what it is compared with

# Rows, columns and components.
SHAPES = [(1_000_003, 1, 1), (400_001, 1, 37), (300_007, 3, 5), (20_011, 2, 511), (100_003, 7, 3), (50_021, 13, 11),
          (30_011, 33, 1), (10_007, 67, 7), (5_003, 255, 3), (3_001, 511, 2), (53, 5, 3)]  # fmt: skip


def seconds(call: Callable[[], Any]) -> float:
    return best_time(call, 0.03)[0]


def beside_peer(ours: Callable[[], Any], theirs: Callable[[], Any]) -> tuple[float, float]:
    """The seconds of both calls."""
    times = seconds(ours), seconds(theirs)
    time.sleep(0.15)  # OpenBLAS's threads spin for a while, and would slow the next call
    return times
