"""Fits of every family and form, recorded so that a change to the engine shows: `python tests/golden.py` rewrites
fixtures/golden.json, and git then shows which changed in any bit. Bits depend on the instruction set and compiler."""

import hashlib
import json
import warnings
from pathlib import Path

import numpy as np
from helpers import FORMS, LINKED_FORMS, clusters, rng

import bellmix as bm

RECORD = Path(__file__).parent / "fixtures/golden.json"


def cases():
    """The data, the count and the options of each."""
    X, labels, _ = clusters(900, 3, 3, gap=4, df=6)
    gappy = np.where(rng(1).random(X.shape) < 0.08, np.nan, X)
    angles = (rng(2).vonmises(0, 6, (900, 2)) + 2.1 * labels[:, None]) % (2 * np.pi)
    found = {}
    for family in "gaussian", "t":
        for form in FORMS:
            options = {"family": family, "covariance_type": form}
            found[f"{family}-{form}"] = X, 3, options
            found[f"{family}-{form}-gaps"] = gappy, 3, options | {"sample_weight": rng(3).integers(1, 4, 900)}
        for form in LINKED_FORMS:
            found[f"{family}-{form}"] = X, 3, {"family": family, "covariance_type": form}
        low_rank = {"family": family, "covariance_type": "factor", "rank": 1}
        found[f"{family}-factor"] = np.c_[gappy, X[:, :2]] + rng(7).normal(size=(900, 5)), 3, low_rank
        found[f"{family}-line"] = X[:, 0], 3, {"family": family}
        found[f"{family}-one"] = gappy, 1, {"family": family}
        found[f"{family}-wide"] = clusters(1500, 9, 3, gap=4, df=8)[0], 3, {"family": family}
        found[f"{family}-sampled"] = clusters(60_000, 2, 4, gap=4, df=8)[0], 4, {"family": family}
        found[f"{family}-angles"] = np.c_[X, angles], 3, {"family": family, "period": {3: 2 * np.pi, 4: 2 * np.pi}}
    for family in "von_mises", "wrapped_normal", "projected_normal":
        found[family] = angles[labels < 2, 0], 2, {"family": family}
        found[f"{family}-torus"] = angles, 3, {"family": family}
    flags = rng(4).random((900, 8)) < rng(5).choice([0.1, 0.85], (3, 8))[labels]
    frozen = bm.Mixture([bm.Normal(loc) for loc in (-4, 0, 4)], [0.3, 0.3, 0.4])
    return found | {
        "von_mises_fisher": (rng(6).normal(size=(900, 5)) + 4 * np.eye(5)[labels], 3, {"family": "von_mises_fisher"}),
        "bernoulli": (flags, 3, {"family": "bernoulli"}),
        "uniform": (X, 1, {"family": "uniform"}),
        "labelled": (X, 3, {"labels": np.where(np.arange(900) < 30, labels, -1)}),
        "background": (X, 3, {"background": True}),
        "tied-df": (X, 3, {"family": "t", "df": "tied"}),
        "held": (X, 3, {"family": "t", "df": 5, "fixed": {0: {"loc": [0, 0, 0]}, 1: {"weight": 0.3}}}),
        "plain": (X, 3, {"reg_covar": 0.01, "n_init": 2}),
        "frozen": (X[:, 0], 3, {"init": frozen, "fixed": "components"}),
    }


def summary(X, count, options):
    fit = bm.fit_mixture(X, count, **options)
    return {
        "log_likelihood": fit.log_likelihood,
        "n_parameters": fit.n_parameters,
        "weights": fit.model.weights.tolist(),
        "bits": hashlib.sha256(fit.model.logpdf(X).tobytes() + fit.history.tobytes()).hexdigest()[:12],
    }


if __name__ == "__main__":
    warnings.simplefilter("error")
    lines = (f"{json.dumps(name)}: {json.dumps(summary(*case))}" for name, case in cases().items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
