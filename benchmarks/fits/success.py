"""How often `prior=None` and peers reach the best optimum: `python -m benchmarks.fits.success [seeds] [name]`.

The best known optimum is the highest sound one from any run of bellmix here, five of which have 200 starts. The peers
keep their default starts but run to convergence, so that only their starts are judged, and they are credited with any
higher likelihood, sound or not.
"""

import contextlib
import importlib.util
import sys
import time

import numpy as np

import bellmix as bm
from benchmarks.em.problem import Array
from benchmarks.fits import peers
from benchmarks.fits.problems import TASKS, Task
from benchmarks.harness.spec import NotInstalledError

_PEER_SEEDS = 5
_WITHIN = 0.1  # in total log-likelihood


def _ours(X: Array, task: Task, seed: int, n_init: int | None = None) -> float:
    options = {"covariance_type": task.covariance_type, "n_init": n_init, "prior": None, **task.options}
    fit = bm.fit_mixture(X, task.k, random_state=seed, **options)
    return -np.inf if fit.collapsed else fit.log_likelihood


def _peers(X: Array, task: Task, seeds: int, n_parameters: int) -> list[list[float]]:
    by_scikit_learn, by_mclust = [], []
    if not task.options and seeds and importlib.util.find_spec("sklearn"):
        fits = (peers.scikit_learn(X, task, seed, tol=1e-7, max_iter=500) for seed in range(seeds))
        by_scikit_learn = [fit.score(X) * len(X) for fit in fits]
    # mclust's start is random only beyond 2,000 rows.
    with contextlib.suppress(NotInstalledError):
        for seed in range(0 if task.options else min(seeds, 1 if len(X) <= 2000 else 3)):
            half_bic = peers.mclust(X, [task.k], [task.covariance_type], seed, tol=1e-9).check
            by_mclust.append(half_bic + n_parameters * np.log(len(X)) / 2)
    return [by_scikit_learn, by_mclust]


def main(seeds: int, name: str) -> None:
    """Prints a line for each problem, and the mean rates."""
    print(
        f"{'problem':14}{'rows':>8}{'cols':>5}{'k':>4}{'best known':>15}{'ms':>8}"
        f"{'bellmix':>9}{'sklearn':>9}{'mclust':>9}"
    )
    rates = []
    for task in (task for task in TASKS if name in task.name):
        try:
            X = task.load()
        except NotInstalledError:
            continue
        start = time.perf_counter()
        ours = [_ours(X, task, seed) for seed in range(seeds)]
        milliseconds = 1e3 * (time.perf_counter() - start) / seeds
        best = max(ours + [_ours(X, task, seeds + seed, 200) for seed in range(5)])
        size = bm.fit_mixture(X, task.k, covariance_type=task.covariance_type, **task.options).n_parameters
        found = [ours, *_peers(X, task, _PEER_SEEDS if len(X) < 50_000 else 0, size)]
        rates.append([np.mean(np.greater(each, best - _WITHIN)) if each else np.nan for each in found])
        cells = "".join(f"{rate:9.0%}" for rate in rates[-1]).replace("nan%", "    ")
        print(
            f"{task.name:14}{len(X):8}{X.size // len(X):5}{task.k:4}{best:15.2f}{milliseconds:8.1f}{cells}", flush=True
        )
    print(f"{'mean':54}" + "".join(f"{rate:9.1%}" for rate in np.ma.masked_invalid(rates).mean(axis=0).filled(np.nan)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30, "".join(sys.argv[2:]))
