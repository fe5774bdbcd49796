"""Whole fits against published and independently computed answers."""

import numpy as np
import pytest
from helpers import FORMS, clusters, rng
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import bellmix as bm


def test_old_faithful():
    X = bm.datasets.old_faithful()
    fit = bm.fit_mixture(X, 2)
    assert fit.converged and not fit.collapsed
    assert fit.log_likelihood == approx(-1130.26396, abs=1e-4)
    assert fit.history[-1] == approx(fit.model.logpdf(X).sum(), rel=1e-12)
    assert (fit.n_parameters, fit.n_samples) == (11, 272)
    assert fit.bic == approx(11 * np.log(272) - 2 * fit.log_likelihood)
    assert fit.aic == approx(22 - 2 * fit.log_likelihood)
    assert fit.icl == approx(fit.bic - 2 * np.log(fit.model.responsibilities(X).max(axis=1)).sum())
    assert "log-likelihood -1130.264" in str(fit)


def test_turtles():
    model = bm.fit_mixture(bm.datasets.turtles(), 2, family="von_mises", period=360).model
    assert_allclose([c.loc for c in model.components], [63.4716, 241.2036], atol=0.02)
    assert_allclose([c.kappa for c in model.components], [2.6187, 8.4465], rtol=2e-3)


def test_returns():
    returns = bm.datasets.sp500_returns()
    law = bm.StudentT.fit(returns)
    assert law.df == approx(3.72015, rel=1e-5)
    assert law.logpdf(returns).sum() == approx(-3608.5237, abs=1e-4)


def test_closed_form_fits():
    X = rng(0).normal(size=(500, 3)) @ rng(1).normal(size=(3, 3)) + 1e6
    law = bm.MultivariateNormal.fit(X)
    assert_allclose(law.loc, X.mean(axis=0), rtol=1e-14)
    assert_allclose(law.cov, np.cov(X.T, bias=True), rtol=1e-9)
    assert bm.Normal.fit(X[:, 0]).scale == approx(X[:, 0].std(), rel=1e-10)
    angles = rng(0).vonmises(2, 3, 500)
    kappa, loc, _ = stats.vonmises.fit(angles, fscale=1)
    assert_allclose([bm.VonMises.fit(angles).kappa, bm.VonMises.fit(angles).loc], [kappa, loc], rtol=1e-9)


@pytest.mark.parametrize("form", FORMS)
def test_df_held_tied_or_free(form):
    X = clusters(1500, 3, 2, gap=9, df=5)[0]
    free, tied, held = (bm.fit_mixture(X, 2, family="t", covariance_type=form, df=df) for df in (None, "tied", 49))
    assert free.log_likelihood > tied.log_likelihood > held.log_likelihood
    assert free.n_parameters == tied.n_parameters + 1 == held.n_parameters + 2
    assert [c.df for c in held.model.components] == [49, 49]
    assert tied.model.components[0].df == tied.model.components[1].df == approx(5, rel=0.3)
    assert all(np.all(np.diff(fit.history) > -1e-9) for fit in (free, tied, held))


def test_stopping_early_warns_and_progress_sees_each_step():
    X = clusters(500, 1, 2, gap=1.5)[0][:, 0]
    start, records = bm.Mixture([bm.Normal(-3), bm.Normal(3)], [0.5, 0.5]), []
    with pytest.warns(bm.ConvergenceWarning):
        fit = bm.fit_mixture(X, 2, init=start, max_iter=2, progress=records.append)
    assert not fit.converged
    assert [(r.iteration, r.log_likelihood) for r in records] == list(enumerate(fit.history, 1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_components": 0}, "n_components"),
        ({"n_components": 2.5}, "n_components"),
        ({"family": "cauchy"}, "family must be one of"),
        ({"covariance_type": "diagonal"}, "covariance_type"),
        ({"df": 4}, "df is for family 't'"),
        ({"family": "t", "df": -1}, "df must be positive"),
        ({"family": "t", "df": "free"}, "df"),
        ({"period": 360}, "period"),
        ({"tol": -1}, "tol"),
        ({"tol": 0}, "max_iter"),
        ({"init": bm.Mixture([bm.VonMises(1, period=24)] * 2, [0.5, 0.5])}, "init is circular"),
        ({"n_init": 0}, "n_init"),
        ({"reg_covar": -1}, "reg_covar"),
        ({"init": bm.Mixture([bm.Normal()], [1])}, "init has 1"),
        ({"init": bm.Mixture([bm.StudentT(3), bm.Normal()], [0.5, 0.5])}, "family 'gaussian'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        bm.fit_mixture(np.arange(20.0), **{"n_components": 2} | options)


@pytest.mark.parametrize(("n", "d"), [(5, 1), (1001, 3), (30_000, 2), (400, 70)])
@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (1e6, 1), (0, 1e-90), (0, 1e120)])
def test_one_gaussian_is_the_mean_and_covariance(n, d, origin, unit):
    Z = rng(n).exponential(size=(n, d)) @ (np.eye(d) + 0.2)
    for weights in None, np.ones(n):  # in closed form, and by the full fit
        law = bm.MultivariateNormal.fit(origin + unit * Z, sample_weight=weights)
        assert_allclose(law.loc, origin + unit * Z.mean(axis=0), rtol=1e-13)
        assert_allclose(law.cov / unit / unit, np.cov(Z, rowvar=False, bias=True), atol=1e-9 if origin else 1e-13)


@pytest.mark.parametrize("n", [3, 1001, 30_000])
@pytest.mark.parametrize("kappa", [0.01, 2, 1e4, 1e7, 1e12])
@pytest.mark.parametrize(("loc", "circle"), [(0, {}), (3, {}), (200, {"period": 360}), (900, {"period": 24, "low": 6})])
def test_one_von_mises_is_the_same_in_closed_form_and_by_the_full_fit(n, kappa, loc, circle):
    x = loc + rng(n).vonmises(0, kappa, n) * circle.get("period", 2 * np.pi) / (2 * np.pi)
    x[1] = np.nan
    closed, full = (bm.VonMises.fit(x, sample_weight=weights, **circle) for weights in (None, np.ones(n)))
    assert (closed.period, closed.low) == (full.period, full.low)
    assert_allclose(closed.loc, full.loc, atol=1e-13 * closed.period)
    assert_allclose(closed.kappa, full.kappa, rtol=1e-10)
