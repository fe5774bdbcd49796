"""Times an iteration as the difference between two fits of different lengths from the same start."""

import math
from collections.abc import Callable

from benchmarks.em.problem import Problem
from benchmarks.harness.spec import Measurement
from benchmarks.harness.timing import timed

# Takes a number of steps. Returns the seconds they took, and a function for the mean log-likelihood of the result,
# which is deferred because it costs about as much as a step.
Fit = Callable[[int], tuple[float, Callable[[], float]]]

_GAP_SECONDS = 0.3
_MAX_STEPS = 2_000
_REPEATS = 3
_MIN_SECONDS = 1.0
_MAX_SECONDS = 4.0


def time_iteration(prepare: Callable[[Problem], Fit], problem: Problem, max_steps: int = _MAX_STEPS) -> Measurement:
    """Measures the seconds of one step, and the mean log-likelihood after the problem's `check_steps`."""
    fit = prepare(problem)
    short = fit(1)[0]
    steps = problem.check_steps
    long, score = fit(steps)
    check = score()
    del score  # The model that it holds could pin large arrays.
    short = min(short, fit(1)[0])

    while steps < max_steps:
        # The second bound keeps a gap that noise has closed from making a slow fit very long.
        growth = min(_GAP_SECONDS / max(long - short, 1e-9), 4 * _GAP_SECONDS / long, 10)
        if growth < 1.25:
            break
        steps = min(1 + math.ceil((steps - 1) * growth), max_steps)
        long = fit(steps)[0]

    repeats, spent = 1, long + short
    while spent < _MIN_SECONDS or (repeats < _REPEATS and spent + long + short < _MAX_SECONDS):
        seconds, (new_long, new_short) = timed(lambda: (fit(steps)[0], fit(1)[0]))
        long, short = min(long, new_long), min(short, new_short)
        repeats, spent = repeats + 1, spent + seconds

    if long <= short:
        raise RuntimeError(f"{steps} steps took no longer than one: the fit stopped early, or the machine is too busy")
    return Measurement((long - short) / (steps - 1), check)
