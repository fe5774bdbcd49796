"""The time to the answer: each library's default call, checked on rows that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from benchmarks.em.problem import Array
from benchmarks.fits import peers
from benchmarks.fits.labelled import REAL
from benchmarks.fits.problems import FAITHFUL, GVHD, Task, overlapping, rng
from benchmarks.harness.spec import Contender, Measurement, Row, Table
from benchmarks.harness.timing import best_time

_MOST_FRESH_ROWS = 20_000
_RANK = 5


@dataclass(frozen=True)
class Case:
    """A task, and how good a fit is from its function for log-densities and its function for labels."""

    task: Task
    judge: Callable[[Callable[[Array], Array], Callable[[Array], Array]], float]


def separated(n: int, d: int, k: int) -> Array:
    """Clusters of unequal size, each with a part of rank 5 and unequal noise."""
    r = rng([d, k])
    gap = max(1.5, 10 / np.sqrt(d)) * (k ** (1 / d) / 1.5 if d < 4 else 1)
    labels = r.choice(k, n, p=r.dirichlet(np.full(k, 3.0)))
    X = r.standard_normal((n, d))
    for own in (labels == label for label in range(k)):
        loadings = r.normal(0, 0.5, (min(_RANK, d), d))
        X[own] = X[own] * r.uniform(0.5, 1.5, d) + r.normal(size=(own.sum(), len(loadings))) @ loadings
        X[own] += r.normal(0, gap, d)
    return X


def _part(make: Callable[[int, int, int], Array], n: int, d: int, k: int, fresh: bool) -> Array:
    X = make(n + _MOST_FRESH_ROWS // (1 + d // 100), d, k)
    return X[n:] if fresh else X[:n]


def _by_density(rows: Callable[[], Array], logpdf: Callable[[Array], Array], _: Any) -> float:
    X = rows()
    return float(logpdf(X).sum() / X.size)


def _by_classes(name: str, _: Any, predict: Callable[[Array], Array]) -> float:
    from sklearn.metrics import adjusted_rand_score

    X, y = REAL[name]()
    return float(adjusted_rand_score(y, predict(X)))


def _rows_of(name: str) -> Array:
    return REAL[name]()[0]


def _simulated(make: Callable[[int, int, int], Array], n: int, d: int, k: int, form: str = "full") -> Case:
    name = f"{make.__name__}-{'diag-' * (form == 'diag')}{n}x{d}-k{k}"
    rows = partial(_part, make, n, d, k)
    return Case(Task(name, partial(rows, False), k, form), partial(_by_density, partial(rows, True)))


def _ours(case: Case) -> Measurement:
    import bellmix as bm

    X, task = case.task.load(), case.task
    seconds, fit = best_time(lambda: bm.fit_mixture(X, task.k, covariance_type=task.covariance_type))
    return Measurement(seconds, case.judge(fit.model.logpdf, fit.model.predict))


def _scikit_learn(case: Case) -> Measurement:
    X = case.task.load()
    seconds, fit = best_time(lambda: peers.scikit_learn(X, case.task, 0))
    return Measurement(seconds, case.judge(fit.score_samples, fit.predict))


_CASES = (
    *(Case(task, partial(_by_density, task.load)) for task in (FAITHFUL, GVHD)),
    *(
        Case(Task(name, partial(_rows_of, name), k), partial(_by_classes, name))
        for name, k in (("iris", 3), ("wine", 3), ("crabs", 4), ("digits", 10))
    ),
    *(
        _simulated(separated, *shape)
        for shape in (
            (100, 2, 2),
            (1000, 6, 4),
            (20_000, 2, 3),
            (50_000, 10, 20),
            (10_000, 64, 10),
            (2000, 256, 5),
            (100, 1000, 2),
            (10_000_000, 3, 4),
            (30_000, 2, 1024),
            (5000, 384, 10, "diag"),
            (100_000, 39, 256, "diag"),
        )
    ),
    *(
        _simulated(overlapping, *shape)
        for shape in ((1000, 2, 3), (10_000, 5, 5), (1_000_000, 1, 3), (200_000, 8, 8), (100_000, 32, 16))
    ),
)

# A fit that stops early, near round clusters, can predict a little better than the exact maximum.
_OURS = Contender("bellmix", _ours, "bellmix", tolerance=1e-3)
_THEIRS = Contender("scikit-learn", _scikit_learn, "sklearn")

DEFAULTS = Table(
    "defaults",
    "Default fit_mixture, beside scikit-learn's default",
    "ms",
    tuple(Row(case.task.name, case, 2, _OURS, (_THEIRS,), higher_is_right=True) for case in _CASES),
    mean_target=10,
)
