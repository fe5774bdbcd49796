"""Iterations whose targets are set against one rival: few rows, weights, gaps and directions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.em.contenders import BELLMIX, SKLEARN
from benchmarks.em.ours import plain_steps, steps_from
from benchmarks.em.problem import Array, Problem
from benchmarks.em.timing import Fit, time_iteration
from benchmarks.harness.spec import Contender, Row, Table
from benchmarks.harness.timing import timed

_START_KAPPA = 50.0


def _directions(problem: Problem) -> tuple[Array, Array]:
    data, centres = problem.draw()
    return data / np.linalg.norm(data, axis=1, keepdims=True), centres / np.linalg.norm(centres, axis=1, keepdims=True)


def _ours_on_sphere(problem: Problem) -> Fit:
    import bellmix as bm

    data, centres = _directions(problem)
    start = bm.Mixture([bm.VonMisesFisher(centre, _START_KAPPA) for centre in centres], problem.start_weights)
    return steps_from(start, data, family="von_mises_fisher")


def _numpy_on_sphere(problem: Problem) -> Fit:
    # The Bessel functions cost nothing beside the two products, and SciPy's underflow here.
    from bellmix.special import bessel_ratio_inverse, log_bessel_i

    data, centres = _directions(problem)
    order = problem.d / 2 - 1

    def expect(weights: Array, means: Array, kappas: Array) -> tuple[Array, float]:
        shares = data @ (means.T * kappas)
        shares += (
            np.log(weights) + order * np.log(kappas) - (order + 1) * np.log(2 * np.pi) - log_bessel_i(order, kappas)
        )
        top = shares.max(axis=1, keepdims=True)
        shares -= top
        total = np.exp(shares, out=shares).sum(axis=1, keepdims=True)
        shares /= total
        return shares, float(np.mean(top + np.log(total)))

    def run(steps: int) -> tuple[Array, Array, Array]:
        state = problem.start_weights, centres, np.full(problem.k, _START_KAPPA)
        for _ in range(steps):
            shares = expect(*state)[0]
            totals, sums = shares.sum(axis=0), shares.T @ data
            lengths = np.linalg.norm(sums, axis=1)
            state = totals / problem.n, sums / lengths[:, None], bessel_ratio_inverse(lengths / totals, problem.d)
        return state

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        seconds, state = timed(lambda: run(steps))
        return seconds, lambda: expect(*state)[1]

    return fit


def _ours(prepare: Callable[[Problem], Fit], tolerance: float = 1e-9) -> Contender:
    return Contender("bellmix", partial(time_iteration, prepare), "bellmix", tolerance)


_PLAIN = replace(BELLMIX, name="plain rows")
_EIGHT = Problem(200_000, 8, 8)

FEATURES = Table(
    "features",
    "One EM iteration on few rows, or with weights, gaps or directions",
    "ms",
    (
        Row("small-272x2-k2", Problem(272, 2, 2), 30, BELLMIX, (SKLEARN,)),
        Row("weights-200000x8-k8", _EIGHT, 1 / 1.1, _ours(partial(plain_steps, weighted=True)), (_PLAIN,)),
        # A tenth of the cells carry about a tenth of the log-likelihood, which is near -13 a row.
        Row("gaps-200000x8-k8", _EIGHT, 1 / 3, _ours(partial(plain_steps, missing=0.1), tolerance=1.5), (_PLAIN,)),
        Row(
            "sphere-100000x384-k32",
            Problem(100_000, 384, 32),
            2,
            _ours(_ours_on_sphere),
            (Contender("NumPy", partial(time_iteration, _numpy_on_sphere), "bellmix"),),
        ),
    ),
)
