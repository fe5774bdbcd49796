"""No result depends on the data's units, origin or order."""

import numpy as np
import pytest
from helpers import FORMS, clusters, purity, rng
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

import bellmix as bm

seeds = st.integers(0, 10**6)
powers = st.floats(-80, 80)
origins = st.sampled_from([0, 1, -1e3, 1e7])


@given(seeds, st.sampled_from(["gaussian", "t"]), st.sampled_from(FORMS), st.tuples(powers, powers, powers), origins)
def test_a_mixture_follows_units_origin_and_order(seed, family, form, exponents, origin):
    X = clusters(400, 3, 3, seed, df=6)[0]
    scale = 10.0 ** np.array(exponents[:1] * 3 if "spherical" in form else exponents)
    plain = bm.fit_mixture(X, 3, family=family, covariance_type=form)
    moved = bm.fit_mixture(rng(seed).permutation(X + origin) * scale, 3, family=family, covariance_type=form)
    assert moved.log_likelihood + 400 * np.log(scale).sum() == approx(plain.log_likelihood, abs=1e-3)
    assert_allclose(moved.model.logpdf((X + origin) * scale) + np.log(scale).sum(), plain.model.logpdf(X), atol=0.01)


@given(seeds, st.sampled_from(["full", "tied"]))
def test_full_forms_follow_any_linear_map(seed, form):
    X = clusters(500, 3, 3, seed, gap=7)[0]
    mixing = rng(seed).normal(size=(3, 3)) * [[100], [1], [3]]
    plain, mixed = (bm.fit_mixture(data, 3, covariance_type=form).log_likelihood for data in (X, X @ mixing))
    assert mixed + 500 * np.linalg.slogdet(mixing)[1] == approx(plain, abs=1e-3)


@given(seeds, st.floats(-280, 280), origins)
def test_a_t_fit_follows_units_and_origin(seed, exponent, origin):
    x, scale = rng(seed).standard_t(3, 300), 10.0**exponent
    plain, moved = bm.StudentT.fit(x), bm.StudentT.fit((x + origin) * scale)
    assert_allclose([moved.df, moved.scale / scale], [plain.df, plain.scale], rtol=1e-5)
    assert moved.loc / scale - origin == approx(plain.loc, abs=1e-5)


@given(seeds, st.sampled_from([1e-3, 24, 360]), st.floats(-3, 3))
def test_angles_follow_period_and_origin(seed, period, turns):
    theta = np.r_[rng(seed).vonmises(0, 500, 200), rng(seed + 1).vonmises(2, 4, 150)]
    plain = bm.fit_mixture(theta, 2, family="von_mises")
    moved = bm.fit_mixture((theta / (2 * np.pi) + turns) * period, 2, family="von_mises", period=period)
    assert moved.log_likelihood + 350 * np.log(period / (2 * np.pi)) == approx(plain.log_likelihood, abs=1e-3)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("distance", [1e3, 1e7, 1e11])
def test_tight_clusters_far_apart_keep_their_variance(form, distance):
    noise = rng(0).normal(size=(2, 300, 3))
    X = np.r_[noise[0], noise[1] + distance]
    near = bm.fit_mixture(np.r_[noise[0], noise[1] + 100], 2, covariance_type=form)
    far = bm.fit_mixture(X, 2, covariance_type=form)
    assert far.log_likelihood == approx(near.log_likelihood, abs=0.01)
    assert purity(far.model.predict(X), np.repeat([0, 1], 300)) == 1
