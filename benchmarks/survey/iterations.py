"""One EM iteration in every family, form, type and layout."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import bellmix as bm
from benchmarks.em.problem import Array
from benchmarks.survey.common import SHAPES, Comparison, seconds

rng = np.random.default_rng(0)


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
    return (seconds(partial(fit, max_iter=1 + steps)) - seconds(partial(fit, max_iter=1))) / steps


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
