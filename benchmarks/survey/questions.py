"""The methods that no peer has."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import bellmix as bm
from benchmarks.survey.common import SHAPES, Comparison, seconds

rng = np.random.default_rng(0)


def questions() -> Iterator[Comparison]:
    """Each method of a mixture, beside its logpdf on as many rows."""
    for n, d, k in SHAPES:
        n = min(n, 20_000_000 // (d * k) + 1)
        centres = rng.normal(0, 3 / np.sqrt(d), (k, d))
        model = bm.Mixture([bm.MultivariateT(centre, np.eye(d) + 0.1, 5) for centre in centres], np.full(k, 1 / k))
        X = model.rvs(n, 0)
        gappy = np.where(rng.random(X.shape) < 0.1, np.nan, X)
        methods = {"predict": X, "responsibilities": X, "outlier_pvalue": X, "impute": gappy, "rvs": n}
        base = seconds(partial(model.logpdf, X))
        for method, argument in methods.items():
            yield f"{n}x{d}, k={k}: {method}", seconds(partial(getattr(model, method), argument)), base

    for n, k in (1, 3), (100_003, 3), (10_007, 37):
        p = rng.random(n)
        line = bm.Mixture([bm.StudentT(5, loc) for loc in range(k)], np.full(k, 1 / k))
        circle = bm.Mixture([bm.VonMises(5, loc / k) for loc in range(k)], np.full(k, 1 / k))
        for name, model, own in ("t", line, "tail_mean"), ("von Mises", circle, "arc_probability"):
            base = seconds(partial(model.logpdf, p))
            for method in "cdf", "logsf", "ppf", "interval", own:
                arguments = (p, p + 1) if method == "arc_probability" else (p,)
                yield f"{n}, k={k}: {name} {method}", seconds(partial(getattr(model, method), *arguments)), base
