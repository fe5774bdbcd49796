"""Fits by bellmix, which only a worker imports."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.em.problem import START_DF, START_KAPPA, Array, Problem
from benchmarks.em.timing import Fit
from benchmarks.harness.spec import Measurement, NotInstalledError
from benchmarks.harness.timing import timed

_STATUS = Path("/proc/self/status")


def plain_steps(
    problem: Problem, weighted: bool = False, missing: float = 0, place: Callable[[Array], Any] = np.asarray
) -> Fit:
    """Prepares plain EM from the problem's start, with weights that are all 1 or a share of missing cells."""
    import bellmix as bm

    data, centres = problem.draw()
    _punch(data, missing)
    data = place(data[:, 0] if problem.d == 1 else data)
    start = bm.Mixture([_component(problem, centre) for centre in centres], problem.start_weights)
    options: dict[str, Any] = {"family": problem.family, "covariance_type": problem.covariance_type}
    options["sample_weight"] = np.ones(problem.n) if weighted else None
    return steps_from(start, data, **options)


def steps_from(start: Any, data: Any, **options: Any) -> Fit:
    """Prepares plain EM from a mixture."""
    import bellmix as bm

    warnings.simplefilter("ignore")
    k = len(start.weights)

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        seconds, result = timed(
            lambda: bm.fit_mixture(data, k, init=start, accelerate=False, tol=0, max_iter=steps, **options)
        )
        if result.n_iter != steps:
            raise RuntimeError(f"the fit took {result.n_iter} steps instead of {steps}")
        return seconds, lambda: float(result.log_likelihood / data.shape[0])

    return fit


def added_memory(problem: Problem, missing: float = 0) -> Measurement:
    """Measures how far a short fit raises the peak of resident memory above what its input already took."""
    import bellmix as bm

    if not _STATUS.exists():
        raise NotInstalledError(str(_STATUS))
    warnings.simplefilter("ignore")
    data, _ = problem.draw()
    single = -0.5 * np.linalg.slogdet(2 * np.pi * np.e * np.cov(data[:20_000], rowvar=False))[1]
    _punch(data, missing)
    before = _status_bytes("VmRSS")
    result = bm.fit_mixture(data, problem.k, max_iter=3, tol=0, n_init=1)
    added = _status_bytes("VmHWM") - before

    # No peer shares this fit's automatic start, so it is checked against a bound: the best single Gaussian.
    check = float(result.log_likelihood / problem.n)
    if check < single - 0.05:  # the bound comes from a sample
        raise RuntimeError(f"the mean log-likelihood is {check}, below the {single} of one Gaussian")
    return Measurement(added, check)


def _punch(data: Array, share: float) -> None:
    rng = np.random.default_rng(1)
    for block in np.array_split(data, 100) if share else []:
        block[rng.random(block.shape) < share] = np.nan


def _component(problem: Problem, centre: Array) -> Any:
    import bellmix as bm

    if problem.family == "von_mises":
        return bm.VonMises(START_KAPPA, centre[0])
    if problem.family == "t":
        return bm.MultivariateT(centre, np.eye(problem.d), START_DF)
    return bm.Normal(centre[0], 1.0) if problem.d == 1 else bm.MultivariateNormal(centre, np.eye(problem.d))


def _status_bytes(field: str) -> int:
    fields = dict(line.split(":", 1) for line in _STATUS.read_text().splitlines())
    return 1024 * int(fields[field].split()[0])
