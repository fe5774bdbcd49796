"""Distributions, summaries and special functions."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import special, stats

import bellmix as bm
from benchmarks.survey.common import Comparison, beside_peer

rng = np.random.default_rng(0)


def _beside_scipy(n: int) -> Iterator[tuple[str, Callable[[], Any], Callable[[], Any]]]:
    x, p = rng.normal(size=n), rng.random(n)
    for ours, theirs in (
        (bm.Normal(), stats.norm()),
        (bm.StudentT(4), stats.t(4)),
        (bm.StudentT(2.5), stats.t(2.5)),
        (bm.Uniform(low=0, high=1), stats.uniform()),
    ):
        name = f"{type(ours).__name__}{list(theirs.args) or ''}"
        for method, values in ("pdf", x), ("cdf", x), ("logsf", x), ("ppf", p), ("interval", p), ("rvs", n):
            yield f"{name}.{method}", partial(getattr(ours, method), values), partial(getattr(theirs, method), values)
    if n > 1:
        yield "Normal.fit", partial(bm.Normal.fit, x), partial(stats.norm.fit, x)
    yield "circstd", partial(bm.circstd, x), partial(stats.circstd, x)
    yield "circular_histogram", partial(bm.circular_histogram, x, 16), lambda: np.histogram(x % (2 * np.pi), 16)
    yield "log_bessel_i", partial(bm.special.log_bessel_i, 1.5, p), lambda: np.log(special.ive(1.5, p)) + p
    yield (
        "log_bessel_i by order",
        partial(bm.special.log_bessel_i, p[:10_000], 2.0),
        lambda: np.log(special.ive(p[:10_000], 2.0)) + 2,
    )
    for d in 1, 3, 33, 511:
        X, S = rng.normal(size=(max(n // d, 1), d)), np.eye(d) + 0.3
        pairs = [(bm.MultivariateNormal(np.zeros(d), S), stats.multivariate_normal(None, S))]
        if d > 1:
            pairs.append((bm.VonMisesFisher(np.eye(d)[0], 9), stats.vonmises_fisher(np.eye(d)[0], 9)))
        U = X / np.linalg.norm(X, axis=1, keepdims=True)
        for ours, theirs in pairs:
            name = f"{type(ours).__name__}({d})"
            yield f"{name}.logpdf", partial(ours.logpdf, U), partial(theirs.logpdf, U)
            yield f"{name}.rvs", partial(ours.rvs, len(X)), partial(theirs.rvs, len(X))
        if len(X) > 2 * d:
            yield (
                f"MultivariateNormal({d}).fit",
                partial(bm.MultivariateNormal.fit, X),
                partial(stats.multivariate_normal.fit, X),
            )
        if len(X) > 2 * d and 1 < d < 100:
            yield f"VonMisesFisher({d}).fit", partial(bm.VonMisesFisher.fit, U), partial(stats.vonmises_fisher.fit, U)
        yield f"circmean({d}), by row", partial(bm.circmean, U, axis=1), partial(stats.circmean, U, axis=1)


def calls() -> Iterator[Comparison]:
    """Each call beside SciPy's or NumPy's."""
    for n in (1, 1009, 3_000_017):
        for name, ours, theirs in _beside_scipy(n):
            yield f"{n} cells: {name}", *beside_peer(ours, theirs)
