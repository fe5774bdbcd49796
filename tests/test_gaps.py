"""Missing cells, against the dense formulas for each row's observed block."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import FORMS, clusters, real_data, rng
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import special, stats

import bellmix as bm


def punched(X, share, seed=0):
    return np.where(rng(seed).random(X.shape) < share, np.nan, X)


def random_mixture(d, k, df, form="full"):
    r = rng(d)
    roots = r.normal(size=(k, d, d)) / np.sqrt(d)
    shapes = [np.diag(r.uniform(0.5, 2, d)) if form == "diag" else a @ a.T + 0.3 * np.eye(d) for a in roots]
    parts = zip(r.normal(size=(k, d)), shapes[:1] * k if form == "tied" else shapes, strict=True)
    return bm.Mixture([bm.MultivariateT(*part, df) for part in parts], r.dirichlet(np.full(k, 9)))


def dense(component, row):
    """The log-density, filled row, expected precision and conditional scale matrix."""
    seen, S, df = ~np.isnan(row), component.shape, component.df
    offset = (row - component.loc)[seen]
    gain = np.linalg.solve(S[np.ix_(seen, seen)], S[seen]).T
    distance = offset @ np.linalg.solve(S[np.ix_(seen, seen)], offset)
    u = (df + seen.sum()) / (df + distance) if np.isfinite(df) else 1
    log = stats.multivariate_t(None, S[np.ix_(seen, seen)], df).logpdf(offset)
    return log, component.loc + gain @ offset, u, S - gain @ S[seen]


@pytest.mark.parametrize("form", ["full", "diag", "tied"])
@pytest.mark.parametrize("df", [4.5, np.inf])
@pytest.mark.parametrize(("d", "k", "share"), [(1, 2, 0.2), (2, 2, 0.2), (7, 9, 0.15), (21, 2, 0.6)])
def test_density_imputation_and_one_step(d, k, share, df, form):
    model = random_mixture(d, k, df, form)
    X = punched(model.rvs(170, random_state=0), share)
    X = X[~np.isnan(X).all(axis=1)]
    logs, filled, u, left = (
        [[found[i] for found in own] for own in each]
        for each in [[[dense(c, row) for row in X] for c in model.components]]
        for i in range(4)
    )
    logs = np.log(model.weights)[:, None] + logs
    R = special.softmax(logs, axis=0)
    assert_allclose(model.logpdf(X), special.logsumexp(logs, axis=0), rtol=1e-11)
    assert_allclose(model.impute(X), np.einsum("kn,knd->nd", R, filled), atol=1e-11)

    options = {"family": "t", "df": df, "covariance_type": form, "tol": 0, "max_iter": 1, "accelerate": False}
    stepped = bm.fit_mixture(X, k, init=model, **options).model
    locs = np.einsum("kn,knd->kd", R * u, filled) / (R * u).sum(axis=1, keepdims=True)
    offsets = filled - locs[:, None]
    scatters = np.einsum("kn,kni,knj->kij", R * u, offsets, offsets) + np.einsum("kn,knij->kij", R, left)
    shapes = [scatters.sum(axis=0) / len(X)] * k if form == "tied" else scatters / R.sum(axis=1)[:, None, None]
    assert_allclose([c.loc for c in stepped.components], locs, atol=1e-10)
    assert_allclose(
        [c.shape for c in stepped.components], shapes * (np.eye(d) if form == "diag" else np.ones(d)), atol=1e-10
    )


def test_a_step_with_more_gaps_than_a_block_can_keep():
    model = random_mixture(100, 1, np.inf)
    X = punched(model.rvs(160, random_state=0), 0.7)
    filled, left = zip(*(dense(model.components[0], row)[1::2] for row in X), strict=True)
    options = {"family": "t", "df": np.inf, "tol": 0, "max_iter": 1, "accelerate": False}
    stepped = bm.fit_mixture(X, 1, init=model, **options).model.components[0]
    assert_allclose(stepped.shape, np.cov(filled, rowvar=False, bias=True) + np.mean(left, axis=0), atol=1e-10)


def test_air_quality():
    assert bm.fit_mixture(real_data("airquality").iloc[:, :4], 1).log_likelihood == approx(-2326.697383, abs=1e-4)


def test_every_way_of_marking_a_gap_is_the_same():
    X = punched(np.round(clusters(300, 3, 2)[0] * 100), 0.1)
    frame = pd.DataFrame(X, columns=list("abc"))
    marked = (
        np.ma.array(np.nan_to_num(X, nan=-999).astype(int), mask=np.isnan(X)),
        frame.astype("Int64"),
        frame.astype("Float32"),
        frame.astype(object).where(frame.notna(), pd.NA),
        pl.DataFrame(X, schema=list("abc")).fill_nan(None).cast(pl.Int32),
        [[None if np.isnan(cell) else cell for cell in row] for row in X],
    )
    assert {bm.fit_mixture(data, 2).log_likelihood for data in marked} == {bm.fit_mixture(X, 2).log_likelihood}


@pytest.mark.parametrize(
    "options", [{}, {"family": "t"}, {"family": "von_mises"}, {"family": "wrapped_normal"}, {"period": {0: 9}}]
)
@pytest.mark.parametrize("columns", [0, slice(None)])
def test_a_row_with_nothing_observed_tells_nothing(options, columns):
    X = clusters(300, 2, 2, gap=8)[0][:, columns] / 3
    padded = np.insert(X, [0, 5, 5, 300], np.nan, axis=0)
    fit, plain = bm.fit_mixture(padded, 2, **options), bm.fit_mixture(X, 2, **options)
    assert (fit.n_samples, fit.log_likelihood) == (300, approx(plain.log_likelihood, abs=1e-5))
    assert np.isnan(fit.model.logpdf(padded[0]))
    assert_allclose(fit.model.responsibilities(padded[0]), fit.model.weights)


@pytest.mark.parametrize("form", FORMS)
def test_gaps_change_nothing_about_units(form):
    X = punched(clusters(500, 4, 2)[0], 0.3)
    plain, moved = (bm.fit_mixture(data, 2, family="t", covariance_type=form) for data in (X, (X + 1e6) * 1e-70))
    assert moved.log_likelihood + np.isfinite(X).sum() * np.log(1e-70) == approx(plain.log_likelihood, abs=1e-3)


def test_a_frame_is_imputed_in_its_own_shape():
    frame = pd.DataFrame(punched(clusters(100, 2, 1)[0], 0.2), columns=["a", "b"], index=range(100, 200))
    law = bm.MultivariateNormal.fit(frame)
    filled = law.impute(frame[["b", "a"]].assign(note="x"))
    assert list(filled.columns) == ["b", "a", "note"] and filled.index[0] == 100 and frame.isna().any().all()
    assert_array_equal(filled[["a", "b"]], law.impute(frame.to_numpy()))
    assert_array_equal(law.impute(pl.DataFrame(frame.to_dict("list"))), law.impute(frame))


def test_what_gaps_cannot_be_integrated_out_is_named():
    with pytest.raises(ValueError, match="column 1 of X has only missing"):
        bm.fit_mixture([[1, np.nan], [2, np.nan]], 1)
    with pytest.raises(ValueError, match="row 1 of X is partly missing"):
        bm.VonMisesFisher.fit([[1, 0], [np.nan, 1], [0, 1]])
    assert np.isnan(bm.VonMisesFisher([1, 0], 2).logpdf([[np.nan, 1], [0, 0]])).all()
