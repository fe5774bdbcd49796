"""Densities and draws against SciPy."""

import pickle

import numpy as np
import pytest
from helpers import rng
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import bellmix as bm

UNIVARIATE = [
    (bm.Normal(3, 0.2), stats.norm(3, 0.2)),
    (bm.StudentT(0.3, -1, 4), stats.t(0.3, -1, 4)),
    (bm.StudentT(7.5), stats.t(7.5)),
    (bm.StudentT(np.inf, 1, 2), stats.norm(1, 2)),
    (bm.VonMises(0.01), stats.vonmises(0.01)),
    (bm.VonMises(2.5), stats.vonmises(2.5)),
    (bm.VonMises(40), stats.vonmises(40)),
]


def random_shape(r, d):
    root = r.normal(size=(d, d))
    return root @ root.T / d + np.eye(d)


@pytest.mark.parametrize(("law", "reference"), UNIVARIATE, ids=repr)
def test_univariate_density_and_draws(law, reference):
    x = rng(0).normal(0, 2, 3001)
    assert_allclose(law.logpdf(x), reference.logpdf(x), rtol=1e-13, atol=1e-14)
    assert_allclose(law.pdf(x), reference.pdf(x), rtol=1e-12, atol=1e-310)
    assert stats.kstest(law.rvs(50_000, random_state=1), reference.cdf).pvalue > 1e-3


@pytest.mark.parametrize("d", [1, 2, 3, 4, 5, 7, 8, 9, 23])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda X: X.astype("f4")])
def test_multivariate_density(d, layout):
    r = rng(d)
    loc, shape, X = r.normal(size=d), random_shape(r, d), layout(r.standard_t(3, (333, d)))
    for matrix in shape, np.diag(np.diag(shape)):
        assert_allclose(
            bm.MultivariateNormal(loc, matrix).logpdf(X), stats.multivariate_normal(loc, matrix).logpdf(X), rtol=1e-12
        )
        assert_allclose(
            bm.MultivariateT(loc, matrix, 3.3).logpdf(X), stats.multivariate_t(loc, matrix, 3.3).logpdf(X), rtol=1e-12
        )


@pytest.mark.parametrize("d", [1, 3, 10])
@pytest.mark.parametrize("df", [0.5, 6, np.inf])
def test_multivariate_draws(d, df):
    loc, shape = rng(d).normal(size=d), random_shape(rng(d), d)
    offsets = bm.MultivariateT(loc, shape, df).rvs(30_000, random_state=2) - loc
    distances = np.einsum("ij,ij->i", offsets @ np.linalg.inv(shape), offsets)
    assert stats.kstest(distances, (stats.chi2(d) if np.isinf(df) else stats.f(d, df, scale=d)).cdf).pvalue > 1e-3
    assert stats.kstest(offsets.sum(axis=1) / np.sqrt(shape.sum()), stats.t(df).cdf).pvalue > 1e-3


def test_a_mixture_of_mixed_classes():
    inner = bm.Mixture([bm.Normal(5), bm.Normal(7)], [0.5, 0.5])
    model = bm.Mixture([bm.Normal(0, 2), bm.StudentT(3, 1), bm.StudentT(9, -4), inner], [0.1, 0.2, 0.3, 0.4])
    x = np.linspace(-20, 20, 501)
    each = np.c_[stats.norm(0, 2).pdf(x), stats.t(3, 1).pdf(x), stats.t(9, -4).pdf(x), inner.pdf(x)] * model.weights
    assert_allclose(inner.pdf(x), (stats.norm(5).pdf(x) + stats.norm(7).pdf(x)) / 2, rtol=1e-12)
    assert_allclose(model.pdf(x), each.sum(axis=1), rtol=1e-13)
    assert_allclose(model.responsibilities(x), each / each.sum(axis=1, keepdims=True), rtol=1e-12)
    assert_array_equal(model.predict(x), each.argmax(axis=1))
    draws, labels = model.rvs(100_000, random_state=0, return_labels=True)
    assert_array_equal(draws, model.rvs(100_000, random_state=0))
    assert_allclose(np.bincount(labels) / 1e5, model.weights, atol=0.005)
    assert stats.kstest(draws[labels == 2], stats.t(9, -4).cdf).pvalue > 1e-3


def test_far_rows_keep_their_t_density():
    model = bm.Mixture([bm.StudentT(3), bm.StudentT(4)], [0.5, 0.5])
    each = [component.logpdf(1e170) for component in model.components]
    assert model.logpdf(1e170) == pytest.approx(special.logsumexp(each, b=0.5), rel=1e-14)
    assert model.logpdf(np.inf) == -np.inf
    assert_array_equal(model.responsibilities([np.inf, np.nan]), 0.5)


def test_angles_follow_their_turn():
    law = bm.VonMises(3, 350, period=360)
    assert_allclose(law.pdf([10, 370, -350]), stats.vonmises(3).pdf(np.radians(20)) * np.pi / 180)
    assert (law.low, bm.VonMises(3, -10, period=360).low, bm.VonMises(3, 370, period=360).loc) == (0, -180, 10)
    draws = law.rvs(10_000, random_state=0)
    assert draws.min() >= 0 and draws.max() < 360
    mixed = bm.Mixture([law, bm.VonMises(1, -90, period=360)], [0.5, 0.5])
    assert (mixed.low, mixed.components[1].loc) == (0, 270)


def test_shapes():
    plane = bm.MultivariateNormal([0, 0], np.eye(2))
    assert bm.Normal().pdf(np.zeros((2, 3, 4))).shape == (2, 3, 4)
    assert plane.pdf(np.zeros((5, 3, 2))).shape == (5, 3)
    assert (plane.pdf([0, 0]).shape, plane.pdf(np.zeros((0, 2))).shape) == ((), (0,))
    assert (plane.rvs().shape, plane.rvs((4, 3)).shape, bm.Normal().rvs().shape) == ((2,), (4, 3, 2), ())


@pytest.mark.parametrize("make", [int, rng, np.random.RandomState])
def test_every_kind_of_random_state_repeats(make):
    assert_array_equal(bm.Normal().rvs(5, make(1)), bm.Normal().rvs(5, make(1)))
    assert not np.any(bm.Normal().rvs(5, make(1)) == bm.Normal().rvs(5, make(2)))


def test_distributions_are_immutable_and_picklable():
    model = bm.fit_mixture(bm.datasets.old_faithful(), 2, family="t").model
    assert pickle.loads(pickle.dumps(model)).logpdf([3, 70]) == model.logpdf([3, 70])
    with pytest.raises(AttributeError, match="immutable"):
        model.weights = [0.5, 0.5]
    with pytest.raises(ValueError, match="read-only"):
        model.components[0].loc[0] = 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bm.Normal(0, 0), "scale must be positive"),
        (lambda: bm.Normal([0, 1]), "loc must be one number"),
        (lambda: bm.Normal("1"), "loc must hold real numbers"),
        (lambda: bm.StudentT(np.nan), "df must be positive"),
        (lambda: bm.VonMises(-1), "kappa"),
        (lambda: bm.VonMises(1, 90), "period"),
        (lambda: bm.MultivariateNormal([0, 0], np.eye(3)), "cov must be a 2 x 2"),
        (lambda: bm.MultivariateNormal([0, 0], [[1, 2], [2, 1]]), "positive definite"),
        (lambda: bm.MultivariateT([0, 0], [[1, 0.5], [0, 1]], 3), "shape must be symmetric"),
        (lambda: bm.Mixture([bm.Normal(), bm.Normal()], [0.5, 0.6]), "sum to 1"),
        (lambda: bm.Mixture([bm.Normal(), bm.VonMises(1)], [0.5, 0.5]), "circular"),
        (lambda: bm.Mixture([bm.VonMises(1, period=24), bm.VonMises(1)], [0.5, 0.5]), "period"),
        (lambda: bm.Mixture([stats.norm()], [1]), "component 0"),
        (lambda: bm.Normal().rvs(-1), "size"),
        (lambda: bm.Normal().rvs(1, "seed"), "random_state"),
    ],
)
def test_bad_parameters_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_subnormal_arguments_keep_their_digits():
    p = np.array([1e-308, 1e-315, 2.0**-1070])
    assert_allclose(bm.Normal().ppf(p), stats.norm.ppf(p), rtol=1e-13)
    assert_allclose(bm.StudentT(4).ppf(p), -(3**0.25) / p**0.25, rtol=1e-12)
    assert_allclose(bm.special.log_bessel_i(1, p[-1]), np.log(p[-1] / 2), rtol=1e-14)


@pytest.mark.parametrize("df", [3, np.inf])
def test_a_few_wide_rows_score_as_they_do_among_many(df):
    shape = np.eye(101) + 0.4
    law, X = bm.MultivariateT(np.arange(101), shape, df), np.arange(101) + rng(0).normal(size=(40, 101))
    for rows in 1, 6:
        assert_allclose(law.logpdf(X[:rows]), law.logpdf(X)[:rows], rtol=1e-14)
    assert_allclose(law.precision, np.linalg.inv(shape), atol=1e-13)


@pytest.mark.parametrize(
    "function",
    [bm.special.bessel_ratio, bm.special.bessel_ratio_inverse, lambda x, order: bm.special.log_bessel_i(order, x)],
)
def test_each_value_may_have_its_own_order(function):
    x, orders = 10 ** rng(0).uniform(-3, 2, 2000), 2 + 10 ** rng(1).uniform(-2, 2.5, 2000)
    assert_allclose(function(x, orders), list(map(function, x.tolist(), orders.tolist(), strict=False)), rtol=2e-15)


@pytest.mark.parametrize("dim", [3e5, 1e8, 1e15])
def test_the_ratio_inverts_in_any_dimension(dim):
    r = rng(0).random(3000)
    assert_allclose(bm.special.bessel_ratio(bm.special.bessel_ratio_inverse(r, dim), dim), r, rtol=2e-15)


@pytest.mark.parametrize("df", [1e-20, 1e-300])
def test_quantiles_overflow_when_df_vanishes(df):
    assert_array_equal(bm.StudentT(df).isf([0.1, 0.3, 0.49, 0.5]), [np.inf, np.inf, np.inf, 0])
