"""Binary columns."""

import itertools

import numpy as np
import pytest
from helpers import purity, rng
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import optimize, special, stats

import bellmix as bm

P = np.array([[0.9, 0.8, 0.1, 0.2, 0.0, 0.5], [0.1, 0.3, 0.9, 0.9, 0.6, 1.0]])
TRUTH = bm.Mixture([bm.Bernoulli(p) for p in P], [0.6, 0.4])
EVERY_ROW = np.array(list(itertools.product([0, 1], repeat=6)))


def test_probabilities_of_rows():
    each = stats.bernoulli.pmf(EVERY_ROW[:, None], P).prod(axis=2)
    assert_allclose(TRUTH.pdf(EVERY_ROW), each @ TRUTH.weights, rtol=1e-13)
    assert TRUTH.components[0].entropy() == approx(stats.entropy(each[:, 0]))
    assert_allclose(TRUTH.covariance(), np.cov(EVERY_ROW.T, aweights=TRUTH.pdf(EVERY_ROW), bias=True), atol=1e-15)
    assert_array_equal(TRUTH.components[0].logpdf([[0, 0, 0, 0, 1, 0], [0.5, 0, 0, 0, 0, 0]]), -np.inf)
    assert_allclose(bm.Bernoulli(0.3).pdf([0, 1, 2, np.nan]), [0.7, 0.3, 0, np.nan])


def test_a_weighted_fit_with_gaps_is_a_maximum():
    X, labels = TRUTH.rvs(3000, random_state=0, return_labels=True)
    X[rng(0).random(X.shape) < 0.1] = np.nan
    weights = rng(1).integers(1, 4, 3000)
    fit = bm.fit_mixture(X, 2, family="bernoulli", sample_weight=weights)
    assert purity(fit.model.predict(X), labels) > 0.95 and fit.n_parameters == 13
    assert_allclose([c.p for c in fit.model.components], P, atol=0.05)

    def loss(p):
        logs = np.nansum(np.log(np.abs(1 - X[:, None] - p[1:].reshape(2, 6))), axis=2)
        return -weights @ special.logsumexp(logs, b=[p[0], 1 - p[0]], axis=1)

    start = np.clip([fit.model.weights[0], *np.ravel([c.p for c in fit.model.components])], 1e-12, 1 - 1e-12)
    assert -loss(start) == approx(fit.log_likelihood, abs=1e-6)
    assert -optimize.minimize(loss, start, bounds=[(1e-12, 1 - 1e-12)] * 13).fun < fit.log_likelihood + 1e-3


def test_one_component_has_the_column_means():
    X = TRUTH.components[0].rvs(100, random_state=0).astype(bool)
    assert_allclose(bm.Bernoulli.fit(X).p, X.mean(axis=0), rtol=1e-14)
    assert bm.Bernoulli.fit([1, 1, 1]).p == 1


def test_other_values_are_named():
    with pytest.raises(ValueError, match="row 2"):
        bm.Bernoulli.fit([[0, 1], [1, 1], [0.5, 0]])
    with pytest.raises(ValueError, match="p must lie"):
        bm.Bernoulli([0.5, 1.5])
