"""Whether default fits find known classes: `python -m benchmarks.fits.quality [seeds] [name]`.

Agreement is the adjusted Rand index, as a mean over seeds. "Same" is the share of our seeds that give the commonest
clustering. The held-out figure is the mean log-density of a third of the rows, under a fit to the others.
"""

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score

import bellmix as bm
from benchmarks.em.problem import Array
from benchmarks.fits import peers
from benchmarks.fits.labelled import REAL, SIMULATED, Labelled
from benchmarks.fits.problems import Task, rng
from benchmarks.harness.spec import NotInstalledError

_SAME = 0.99  # the index above which two clusterings are one
_PEER_SEEDS = 5


def _problems(part: str) -> Iterator[tuple[str, Array, np.ndarray]]:
    loaders: dict[str, Callable[[], Labelled]] = REAL | {make.__name__: partial(make, rng(0)) for make in SIMULATED}
    for name in (name for name in loaders if part in name):
        try:
            X, y = loaders[name]()
        except NotInstalledError:
            continue
        order = rng(0).permutation(len(y))
        yield name, X[order], y[order]


def _agreement(y: np.ndarray, clusterings: list[np.ndarray]) -> float:
    return float(np.mean([adjusted_rand_score(y, found) for found in clusterings]))


def _measure(X: Array, y: np.ndarray, seeds: int) -> list[float]:
    task, trained = Task("", lambda: X, len(set(y))), 2 * len(X) // 3
    ours = [bm.fit_mixture(X, task.k, random_state=seed).model.predict(X) for seed in range(seeds)]
    same = max(np.mean([adjusted_rand_score(one, other) > _SAME for other in ours]) for one in ours)
    theirs = [peers.scikit_learn(X, task, seed).predict(X) for seed in range(_PEER_SEEDS)]
    mclust_agreement = mclust_held_out = np.nan
    with contextlib.suppress(NotInstalledError):
        mclust_held_out, classes = peers.mclust_classes(X, task.k, trained)
        mclust_agreement = _agreement(y, [classes])
    return [
        *(_agreement(y, ours), _agreement(y, theirs), mclust_agreement, same),
        bm.fit_mixture(X[:trained], task.k).model.logpdf(X[trained:]).mean(),
        peers.scikit_learn(X[:trained], task, 0).score(X[trained:]),
        mclust_held_out,
    ]


def main(seeds: int, part: str) -> None:
    """Prints a Markdown table."""
    warnings.simplefilter("ignore", bm.DegenerateFitWarning)
    print(
        "| problem | rows x columns, classes | agreement | scikit-learn | mclust | same | held out | scikit-learn "
        "| mclust |\n|---|---|" + "--:|" * 7
    )
    agreements = []
    for name, X, y in _problems(part):
        figures = _measure(X, y, seeds)
        agreements.append(figures[:3])
        cells = map(format, figures, [".2f"] * 3 + [".0%"] + [".4g"] * 3, strict=True)
        print(f"| {name} | {len(X):,} x {X.shape[1]}, {len(set(y))} | {' | '.join(cells)} |", flush=True)
    print("| mean | | " + " | ".join(f"{mean:.3f}" for mean in np.mean(agreements, axis=0)) + " | | | | |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20, "".join(sys.argv[2:]))
