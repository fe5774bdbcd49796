"""The estimators and the C++ interface, beside the peers that they would replace."""

import contextlib
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn import mixture

from bellmix.sklearn import GaussianMixture
from benchmarks.em import external
from benchmarks.em.interfaces import from_cpp
from benchmarks.em.problem import Problem
from benchmarks.em.timing import Fit
from benchmarks.harness.spec import NotInstalledError
from benchmarks.survey.common import SHAPES, Comparison, beside_peer


def estimators() -> Iterator[Comparison]:
    """GaussianMixture beside scikit-learn's. Fits take five steps from the same start."""
    for n, d, k in SHAPES:
        n = min(n, 4_000_000 // k + 1)
        for form, dtype in ("full", "f8"), ("tied", "f4"), ("diag", "f4"), ("spherical", "f8"):
            X, centres = Problem(n, d, k).draw()
            X = X.astype(dtype)
            precisions = {"full": [np.eye(d)] * k, "tied": np.eye(d), "diag": np.ones((k, d)), "spherical": np.ones(k)}
            start = {"weights_init": np.full(k, 1 / k), "means_init": centres, "precisions_init": precisions[form]}
            settings = {"covariance_type": form, "tol": 0, "max_iter": 5, "reg_covar": 1e-6, "init_params": "random"}
            pair = [library(k, **start, **settings) for library in (GaussianMixture, mixture.GaussianMixture)]
            calls = [("fit", X), ("sample", n), ("bic", X), ("predict_proba", X), ("predict", X[:1]), ("score", X[:1])]
            for method, argument in calls:
                ours, theirs = beside_peer(*(partial(getattr(each, method), argument) for each in pair))
                one = " of one row" * (np.shape(argument)[:1] == (1,))
                yield f"{n}x{d}, k={k}, {form}, {dtype}: {method}{one}", ours, theirs


def _step(fit: Fit, steps: int) -> float:
    return (min(fit(1 + steps)[0] for _ in range(3)) - min(fit(1)[0] for _ in range(3))) / steps


def cpp() -> Iterator[Comparison]:
    """One iteration through the C++ interface, beside Armadillo's."""
    for n, d, k in SHAPES[:-1]:  # on the last, starting Armadillo's threads varies by more than its steps take
        for form, peer_steps in ("full", 3), ("diag", 15):
            # Armadillo stops at convergence, which one component reaches at once.
            problem = Problem(n, d, max(k, 2), covariance_type=form)
            with contextlib.suppress(NotInstalledError):
                yield problem.name, _step(from_cpp(problem), 60), _step(external.armadillo(problem), peer_steps)
