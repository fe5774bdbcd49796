"""Iterations of mclust's linked forms, of the factor form, and of variational Bayes."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.em.limits import seconds_per_operation
from benchmarks.em.ours import plain_steps, steps_from
from benchmarks.em.problem import Problem
from benchmarks.em.timing import Fit, time_iteration
from benchmarks.harness.spec import Contender, Measurement, Row, Table
from benchmarks.harness.timing import timed

_RANK = 10


def _free_steps(problem: Problem) -> Fit:
    return plain_steps(replace(problem, covariance_type="diag" if problem.covariance_type[2] == "I" else "full"))


def _factor_steps(problem: Problem) -> Fit:
    import bellmix as bm

    data, centres = problem.draw()
    loadings = np.random.default_rng(1).normal(0, 0.02, (problem.d, _RANK))
    start = bm.Mixture([bm.FactorNormal(c, loadings, np.ones(problem.d)) for c in centres], problem.start_weights)
    return steps_from(start, data, covariance_type="factor", rank=_RANK)


def _factor_at_peak(problem: Problem) -> Measurement:
    """For each cell and component, a multiply-add for each factor and the noise, in the distance and in the sums."""
    return Measurement(seconds_per_operation() * 4 * problem.n * problem.d * problem.k * (_RANK + 1), 0)


def _variational_steps(ours: bool, problem: Problem) -> Fit:
    if ours:
        from bellmix.sklearn import BayesianGaussianMixture
    else:
        from sklearn.mixture import BayesianGaussianMixture

    warnings.simplefilter("ignore")
    data, _ = problem.draw()
    options = {"n_components": problem.k, "covariance_type": problem.covariance_type, "reg_covar": 1e-6, "tol": 0}
    start = BayesianGaussianMixture(**options, init_params="random_from_data", random_state=0, max_iter=1).fit(data)

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        estimator = copy.deepcopy(start).set_params(warm_start=True, max_iter=steps)
        return timed(lambda: estimator.fit(data))[0], lambda: float(estimator.lower_bound_ / problem.n)

    return fit


def _timed(name: str, prepare: Callable[[Problem], Fit], requires: str, tolerance: float = 1e-9) -> Contender:
    return Contender(name, partial(time_iteration, prepare), requires, tolerance)


def _linked(problem: Problem) -> Row:
    """The clusters have one matrix, so every form ends near the same likelihood."""
    free = _timed("diag" if problem.covariance_type[2] == "I" else "full", _free_steps, "bellmix")
    return Row(problem.name, problem, 1 / 1.2, _timed("bellmix", plain_steps, "bellmix", 0.1), (free,))


def _variational(problem: Problem) -> Row:
    ours = _timed("bellmix", partial(_variational_steps, True), "bellmix")
    peer = _timed("scikit-learn", partial(_variational_steps, False), "sklearn")
    return Row(f"variational-{problem.name}", problem, 20, ours, (peer,))


FORMS = Table(
    "forms",
    "One iteration of each linked form, of the factor form, and of variational Bayes",
    "ms",
    (
        *(_linked(Problem(100_000, 39, 64, covariance_type=form)) for form in ("VEI", "EVI")),
        *(
            _linked(Problem(100_000, 32, 16, covariance_type=form))
            for form in ("VEE", "EVE", "VVE", "EEV", "VEV", "EVV")
        ),
        Row(
            f"factor-20000x1000-k10-rank{_RANK}",
            Problem(20_000, 1000, 10),
            0.5,
            _timed("bellmix", _factor_steps, "bellmix", np.inf),
            (Contender("at peak", _factor_at_peak),),
        ),
        *(_variational(Problem(*shape)) for shape in ((200_000, 2, 8), (100_000, 8, 8), (30_000, 32, 16))),
    ),
)
