"""Plain EM steps against textbook formulas in NumPy."""

import numpy as np
import pytest
from helpers import FORMS, clusters, rng
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import bellmix as bm


def constrained(scatters, totals, form):
    if form.startswith("tied"):
        scatters, totals = [sum(scatters)] * len(totals), [sum(totals)] * len(totals)
    matrices = [scatter / total for scatter, total in zip(scatters, totals, strict=True)]
    if form.endswith("diag"):
        return [np.diag(np.diag(matrix)) for matrix in matrices]
    if form.endswith("spherical"):
        return [np.eye(len(matrix)) * np.diag(matrix).mean() for matrix in matrices]
    return matrices


def next_df(r, u, df, d):
    constant = 1 + r @ (np.log(u) - u) / r.sum() + special.digamma((df + d) / 2) - np.log((df + d) / 2)
    return optimize.brentq(lambda v: np.log(v / 2) - special.digamma(v / 2) + constant, 0.01, 1e6, xtol=1e-13)


def textbook_step(X, weights, locs, shapes, dfs, form):
    d = X.shape[1]
    laws = [stats.multivariate_t(*parts) for parts in zip(locs, shapes, dfs, strict=True)]
    R = special.softmax(np.log(weights)[:, None] + [law.logpdf(X) for law in laws], axis=0)
    new_locs, scatters, new_dfs = [], [], []
    for r, loc, shape, df in zip(R, locs, shapes, dfs, strict=True):
        distance = np.einsum("ij,ij->i", (X - loc) @ np.linalg.inv(shape), X - loc)
        u = (df + d) / (df + distance) if np.isfinite(df) else np.ones(len(X))
        new_locs.append((r * u) @ X / (r @ u))
        scatters.append((r * u * (X - new_locs[-1]).T) @ (X - new_locs[-1]))
        new_dfs.append(next_df(r, u, df, d) if np.isfinite(df) else df)
    return R.mean(axis=1), new_locs, constrained(scatters, R.sum(axis=1), form), new_dfs


@pytest.mark.parametrize("family", ["gaussian", "t"])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("n", "d", "k"), [(37, 1, 2), (161, 2, 3), (700, 6, 2), (999, 7, 3), (2001, 18, 4), (900, 75, 2)]
)
@pytest.mark.parametrize("gap", [2, 40])
def test_elliptical_steps(family, form, n, d, k, gap):
    X, _, centres = clusters(n, d, k, seed=n, gap=gap, df=6)
    state = np.full(k, 1 / k), centres, [np.eye(d)] * k, [5 if family == "t" else np.inf] * k
    start = [
        bm.MultivariateT(c, np.eye(d), 5) if family == "t" else bm.MultivariateNormal(c, np.eye(d)) for c in centres
    ]
    options = {"family": family, "covariance_type": form, "tol": 0, "max_iter": 3, "accelerate": False}
    model = bm.fit_mixture(X, k, init=bm.Mixture(start, state[0]), **options).model
    for _ in range(3):
        state = textbook_step(X, *state, form)
    assert_allclose(model.weights, state[0], rtol=1e-9)
    assert_allclose([c.loc for c in model.components], state[1], atol=1e-9)
    assert_allclose([c.shape if family == "t" else c.cov for c in model.components], state[2], atol=1e-9)
    assert_allclose([getattr(c, "df", np.inf) for c in model.components], state[3], rtol=1e-8)


def test_von_mises_step():
    x = np.r_[rng(0).vonmises(1, 3, 300), rng(1).vonmises(-2, 9, 201)]
    start = bm.Mixture([bm.VonMises(1, -1), bm.VonMises(2, 0.5)], [0.3, 0.7])
    model = bm.fit_mixture(x, 2, family="von_mises", init=start, tol=0, max_iter=1, accelerate=False).model
    R = special.softmax(np.log([0.3 * stats.vonmises(1, -1).pdf(x), 0.7 * stats.vonmises(2, 0.5).pdf(x)]), axis=0)
    means = R @ np.exp(1j * x) / R.sum(axis=1)
    kappas = np.array([c.kappa for c in model.components])
    assert_allclose([c.loc for c in model.components], np.angle(means), rtol=1e-12)
    assert_allclose(special.i1e(kappas) / special.i0e(kappas), np.abs(means), rtol=1e-13)
