"""Times odd shapes on every path, and lists them by distance from a comparable path: `python -m benchmarks.survey`.

Set BELLMIX_SIMD to survey another instruction set. A ratio above 1 is slower than what it is compared with.
"""

import importlib.util
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import bellmix as bm
from benchmarks.em.problem import Array
from benchmarks.harness.timing import best_time

Comparison = tuple[str, float, float]
rng = np.random.default_rng(0)
SHAPES = [(1_000_003, 1, 1), (400_001, 1, 37), (300_007, 3, 5), (20_011, 2, 511), (100_003, 7, 3), (50_021, 13, 11),
          (30_011, 33, 1), (10_007, 67, 7), (5_003, 255, 3), (3_001, 511, 2), (53, 5, 3)]  # fmt: skip


def _seconds(call: Callable[[], Any]) -> float:
    return best_time(call, 0.03)[0]


def _iteration(X: Array, centres: Array, family: str = "gaussian", **options: Any) -> float:
    k, d = centres.shape
    make: dict[str, Callable[[Array], Any]] = {
        "gaussian": lambda c: bm.MultivariateNormal(c, np.ones(d)),
        "t": lambda c: bm.MultivariateT(c, np.ones(d), 8),
        "von_mises_fisher": lambda c: bm.VonMisesFisher(c, d),
        "bernoulli": lambda c: bm.Bernoulli(1 / (1 + np.exp(-c))),
        "von_mises": lambda c: bm.Product([(j, bm.VonMises(1, c[j], period=9)) for j in range(d)]),
        "wrapped_normal": lambda c: bm.Product([(j, bm.WrappedNormal(c[j], 1, period=9)) for j in range(d)]),
    }
    start = bm.Mixture([make[family](centre) for centre in centres], np.full(k, 1 / k))
    fit = partial(bm.fit_mixture, X, k, family=family, init=start, tol=0, accelerate=False, **options)
    steps = 4 if X.size > 1000 else 200
    return (_seconds(partial(fit, max_iter=1 + steps)) - _seconds(partial(fit, max_iter=1))) / steps


def iterations() -> Iterator[Comparison]:
    """Each variant beside plain Gaussian rows of the same shape, with full or diagonal covariances."""
    for n, d, k in SHAPES:
        centres = rng.normal(0, 3 / np.sqrt(d), (k, d))
        labels, noise = rng.integers(k, size=n), rng.normal(size=(n, d))
        X = centres[labels] + noise
        gappy = np.where(rng.random(X.shape) < 0.1, np.nan, X)
        diagonal = {"covariance_type": "diag"}
        full, cheap = _iteration(X, centres), _iteration(X, centres, **diagonal)
        variants = {
            "float32": (X.astype("f4"), {}),
            "Fortran order": (np.asfortranarray(X), {}),
            "strided": (np.repeat(X, 2, axis=1)[:, ::2], {}),
            "weights": (X, {"sample_weight": rng.random(n)}),
            "gaps": (gappy, {}),
            "t": (X, {"family": "t"}),
            "tied": (X, {"covariance_type": "tied"}),
            "background": (X, {"background": True}),
        }
        beside_diagonal = {
            "gaps, diag": (gappy, diagonal),
            "tied_spherical": (X, {"covariance_type": "tied_spherical"}),
            "von_mises": (X, {"family": "von_mises"}),
            "wrapped_normal": (X, {"family": "wrapped_normal"}),
            "bernoulli": ((X > 0) * 1.0, {"family": "bernoulli"}),
        } | ({"von_mises_fisher": (X, {"family": "von_mises_fisher"})} if d > 1 else {})
        for base, group in (full, variants), (cheap, beside_diagonal):
            for name, (data, options) in group.items():
                yield f"{n}x{d}, k={k}: {name}", _iteration(data, centres, **options), base
        yield f"{n}x{d}, k={k}: separated", _iteration(10 * centres[labels] + noise, 10 * centres), full


def _beside_scipy(n: int) -> Iterator[tuple[str, Callable[[], Any], Callable[[], Any]]]:
    from scipy import special, stats

    x, p = rng.normal(size=n), rng.random(n)
    for ours, theirs in (
        (bm.Normal(), stats.norm()),
        (bm.StudentT(4), stats.t(4)),
        (bm.Uniform(low=0, high=1), stats.uniform()),
    ):
        name = type(ours).__name__
        for method, values in ("pdf", x), ("cdf", x), ("logsf", x), ("ppf", p), ("interval", p), ("rvs", n):
            yield f"{name}.{method}", partial(getattr(ours, method), values), partial(getattr(theirs, method), values)
    yield "Normal.fit", partial(bm.Normal.fit, x), partial(stats.norm.fit, x)
    yield "circstd", partial(bm.circstd, x), partial(stats.circstd, x)
    yield "circular_histogram", partial(bm.circular_histogram, x, 16), lambda: np.histogram(x % (2 * np.pi), 16)
    yield "log_bessel_i", partial(bm.special.log_bessel_i, 1.5, p), lambda: np.log(special.ive(1.5, p)) + p
    yield (
        "log_bessel_i by order",
        partial(bm.special.log_bessel_i, p[:10_000], 2.0),
        partial(special.ive, p[:10_000], 2.0),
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
    for n in (1, 1009, 3_000_017) if importlib.util.find_spec("scipy") else ():
        for name, ours, theirs in _beside_scipy(n):
            yield f"{n} cells: {name}", _seconds(ours), _seconds(theirs)


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore")
    for survey in (survey for survey in (iterations, calls) if not names or survey.__name__ in names):
        print(f"{survey.__doc__}\n{'ratio':>7}{'ms':>11}")
        for name, ours, theirs in sorted(survey(), key=lambda each: each[2] / max(each[1], 1e-12)):
            print(f"{ours / theirs:7.2f}{1e3 * ours:11.4f}  {name}")


if __name__ == "__main__":
    main(sys.argv[1:])
