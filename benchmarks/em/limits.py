"""How close an iteration comes to the machine's limit, and how it scales."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.em.contenders import BELLMIX
from benchmarks.em.problem import Problem
from benchmarks.harness.programs import cpp_program, run_program
from benchmarks.harness.spec import Contender, Measurement, Row, Table


def seconds_per_operation() -> float:
    """Of back-to-back fused multiply-adds on all threads."""
    return run_program(cpp_program(Path(__file__).parents[1] / "peak.cpp", "cstdio", ["-ffp-contract=fast"])).cost


def _at_peak(problem: Problem) -> Measurement:
    """The least arithmetic of a full Gaussian step: a triangular product to whiten, and one for the moments."""
    return Measurement(seconds_per_operation() * 2 * problem.n * problem.k * problem.d * (problem.d + 3), 0)


def _on_one_thread(problem: Problem) -> Measurement:
    import threadpoolctl

    import bellmix  # noqa: F401 (threadpoolctl sees only what is loaded)

    with threadpoolctl.threadpool_limits(1):
        return BELLMIX.run(problem)


def _scaled_up(factor: int, problem: Problem) -> Measurement:
    smaller = BELLMIX.run(replace(problem, n=problem.n // factor))
    return Measurement(smaller.cost * factor, smaller.check)


_PEAK = Contender("at peak", _at_peak, tolerance=math.inf)
_ONE_THREAD = Contender("one thread", _on_one_thread, "threadpoolctl")
_TENTH = Contender("a tenth, x10", partial(_scaled_up, 10), "bellmix", tolerance=0.02)  # other rows of the same law

LIMITS = Table(
    "limits",
    "One EM iteration beside the machine's peak, one thread, and a tenth of the rows",
    "ms",
    (
        *(
            Row(f"peak-{p.name}", p, 0.7, BELLMIX, (_PEAK,))
            for p in (Problem(100_000, 32, 16), Problem(20_000, 128, 8), Problem(20_000, 512, 2))
        ),
        *(
            Row(f"threads-{p.name}", p, 1.8, BELLMIX, (_ONE_THREAD,))
            for p in (Problem(4_000_000, 2, 8), Problem(100_000, 32, 16))
        ),
        Row("rows-full-10000000x8-k8", Problem(10_000_000, 8, 8), 10 / 11, BELLMIX, (_TENTH,)),
    ),
)
