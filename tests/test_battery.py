"""What every distribution must satisfy."""

import itertools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import integrate, stats

import bellmix as bm

SHAPE = [[2, 0.6], [0.6, 1]]
LINE = [
    bm.Normal(-3, 0.2),
    bm.StudentT(0.6, 1, 2),
    bm.StudentT(5.5, 100, 7),
    bm.StudentT(np.inf),
    bm.Mixture([bm.Normal(0, 1), bm.StudentT(6, 9, 0.5), bm.Normal(4, 3)], [0.5, 0.3, 0.2]),
]
CIRCLE = [
    bm.VonMises(0.3, 1),
    bm.VonMises(7, 359, period=360),
    bm.VonMises(900, -11.9, period=24),
    bm.WrappedNormal(0.1, 0.4),
    bm.WrappedNormal(100, 50, period=180, low=-90),
    bm.ProjectedNormal([1.5, -0.5], SHAPE),
    bm.ProjectedNormal([0.1, 0.2], [[9, -2], [-2, 1]], period=360, low=-180),
    bm.Mixture([bm.VonMises(9, 20, period=360), bm.WrappedNormal(-100, 30, period=360)], [0.7, 0.3]),
]
PLANE = [
    bm.MultivariateNormal([1, -2], SHAPE),
    bm.MultivariateT([1, -2], SHAPE, 9),
    bm.Mixture([bm.MultivariateNormal([0, 0], [1, 2]), bm.MultivariateT([3, 1], SHAPE, 12)], [0.4, 0.6]),
]
SPHERE = [bm.VonMisesFisher([0.6, 0, -0.8], kappa) for kappa in (0.5, 30)]
BOXES = [bm.Uniform(low=-1, high=3), bm.Uniform(low=[0, 1], high=[2, 1.5])]
BINARY = [bm.Bernoulli(0.3), bm.Bernoulli([0.2, 0.9, 0.5])]
PLANE += [bm.FactorNormal([1, -2], [[1], [0.6]], [1, 0.6]), bm.FactorT([1, -2], [[1], [0.6]], [1, 0.6], 9)]
PLANE.append(bm.Product([(1, bm.StudentT(12, 1, 0.5)), (0, bm.Normal(2, 1))]))
UNIVARIATE = LINE + CIRCLE
ALL = UNIVARIATE + PLANE + SPHERE + BOXES + BINARY
SINGLE = [law for law in ALL if not isinstance(law, bm.Mixture)]
FUNCTIONS = ["pdf", "logpdf", "cdf", "sf", "logcdf", "logsf", "ppf", "isf"]


def each(laws):
    return pytest.mark.parametrize("law", laws, ids=lambda law: repr(law)[:50])


def expect(law, function, upto=None):
    """The integral of function(x) pdf(x), by SciPy's quadrature between quantiles."""
    knots = law.ppf(np.linspace(0, upto or 1, 21))
    pieces = itertools.pairwise(knots)
    return sum(integrate.quad(lambda x: function(x) * law.pdf(x), a, b, epsabs=1e-13, limit=200)[0] for a, b in pieces)


def test_every_registered_class_is_here():
    kinds = {family[key] for family in bm._core.FAMILIES.values() for key in ("sequence_kind", "table_kind")}
    assert {type(law).__name__ for law in ALL} == bm.Distribution._classes.keys() >= kinds - {""}


@each(BINARY)
def test_probabilities_sum_to_one(law):
    rows = np.array(list(itertools.product([0, 1], repeat=np.size(law.p))))
    assert law.pdf(rows).sum() == approx(1, abs=1e-15)


@each(UNIVARIATE + BOXES[:1])
def test_the_density_integrates_to_the_cdf(law):
    assert expect(law, np.ones_like) == approx(1, abs=1e-9)
    assert expect(law, np.ones_like, upto=0.37) == approx(0.37, abs=1e-9)


@each(PLANE)
def test_a_density_in_the_plane_integrates_to_one(law):
    axis = np.arange(-60, 60, 0.1)
    assert law.pdf(np.stack(np.meshgrid(axis, axis), axis=-1)).sum() * 0.01 == approx(1, abs=1e-8)


@each(SPHERE)
def test_a_density_on_the_sphere_integrates_to_one(law):
    points, weights = integrate.lebedev_rule(131)
    assert weights @ law.pdf(points.T) == approx(1, abs=1e-12)
    assert (
        stats.kstest(
            law.rvs(20_000, 0) @ law.loc, lambda w: np.expm1(law.kappa * (w + 1)) / np.expm1(2 * law.kappa)
        ).pvalue
        > 1e-3
    )


@each(UNIVARIATE + BOXES[:1])
def test_tails_are_monotone_and_agree(law):
    x = np.linspace(law.ppf(1e-9), law.isf(1e-9), 20_001)
    below, above = law.cdf(x), law.sf(x)
    assert np.all(np.diff(below) >= 0) and np.all(np.diff(above) <= 0)
    assert_allclose(below + above, 1, atol=1e-14)
    assert_allclose(np.exp([law.logcdf(x), law.logsf(x)]), [below, above], rtol=1e-13)


@each(UNIVARIATE)
def test_quantiles_invert_the_tails(law):
    p = np.r_[np.geomspace(1e-4, 0.5, 40), np.linspace(0.5, 0.999, 23)]
    assert_allclose(law.cdf(law.ppf(p)), p, rtol=1e-10)
    assert_allclose(law.sf(law.isf(p)), p, rtol=1e-10)
    ends = [law.low, law.low + law.period] if law in CIRCLE else [-np.inf, np.inf]
    assert_array_equal([law.ppf([0, 1]), law.isf([1, 0]), law.cdf(ends)], [ends, ends, [0, 1]])


@each(UNIVARIATE + BOXES[:1])
def test_draws_follow_the_law(law):
    assert stats.kstest(law.rvs(30_000, random_state=0), law.cdf).pvalue > 1e-3


@each(LINE[2:] + LINE[:1])
def test_moments_on_the_line(law):
    assert law.mean() == approx(expect(law, lambda x: x), abs=1e-8)
    assert [law.var(), law.std() ** 2] == approx([expect(law, lambda x: (x - law.mean()) ** 2)] * 2, rel=1e-7)
    for p in 0.01, 0.8:
        assert law.tail_mean(p) == approx(expect(law, lambda x: x, upto=p) / p, abs=1e-7)
        assert p * law.tail_mean(p) + (1 - p) * law.tail_mean(1 - p, upper=True) == approx(law.mean(), abs=1e-10)
    assert_array_equal(law.tail_mean([0, 1, 2]), [-np.inf, law.mean(), np.nan])
    assert law.interval(0.9) == approx(law.ppf([0.05, 0.95]))


@each(CIRCLE)
def test_moments_and_arcs_on_the_circle(law):
    radians = 2 * np.pi / law.period
    moment = expect(law, lambda x: np.cos(x * radians)) + 1j * expect(law, lambda x: np.sin(x * radians))
    assert (1 - law.var()) * np.exp(1j * law.mean() * radians) == approx(moment, abs=1e-9)
    assert law.std() * radians == approx(np.sqrt(-2 * np.log(abs(moment))), rel=1e-6)
    start, end = law.interval(0.8)
    opposite = law.mean() + law.period / 2
    assert_allclose(law.arc_probability([start, end, opposite], [end, opposite, start]), [0.8, 0.1, 0.1], rtol=1e-11)
    assert_array_equal(law.arc_probability(start, [start, start + law.period]), [0, 1])
    step = (start + 1e-9) - start
    assert law.arc_probability(start, start + step) == approx(law.pdf(start + step / 2) * step, rel=1e-12, abs=0)
    assert all(law.low <= angle < law.low + law.period for angle in (start, end, law.mean(), law.ppf(1 - 1e-16)))


@each(PLANE + SPHERE + BOXES + BINARY)
def test_moments_match_draws(law):
    X = law.rvs(400_000, random_state=0)
    assert_allclose(law.mean(), X.mean(axis=0), atol=0.01)
    assert_allclose(law.covariance(), np.atleast_2d(np.cov(X.T)), atol=0.01 * np.max(law.var()))
    assert_allclose([law.var(), law.std() ** 2], [law.covariance().diagonal().squeeze()] * 2, rtol=1e-14)


@each(SINGLE)
def test_mode_and_entropy(law):
    logs = law.logpdf(law.rvs(200_000, random_state=0))
    assert logs.max() <= law.logpdf(law.mode()) + 1e-12
    assert law.entropy() == approx(-logs.mean(), abs=4 * logs.std() / 200_000**0.5 + 1e-12)
    if law in CIRCLE + LINE[2:]:
        assert law.entropy() == approx(expect(law, lambda x: -law.logpdf(x)), abs=1e-8)


@each([law for law in SINGLE if not isinstance(law, bm.Product)])
def test_a_fit_recovers_the_law(law):
    X = law.rvs(20_000, random_state=1)
    given = {"period": law.period} if law in CIRCLE else {"rank": 1} if hasattr(law, "loadings") else {}
    found = type(law).fit(X, **given)
    # Twice the gain is chi-square, with at most six degrees of freedom.
    assert 0 <= found.logpdf(X).sum() - law.logpdf(X).sum() < 12


@each(UNIVARIATE)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_odd_inputs(law, name):
    function = getattr(law, name)
    assert np.isnan(function(np.nan)) and function(np.empty((0, 3))).shape == (0, 3)
    values = function([0.3, np.nan, np.inf, -np.inf])
    assert type(function(0.3)) is np.float64 and function(0.3) == values[0] == function(np.array(0.3))
    assert np.isnan(values[1])
    limits = {
        "pdf": [0, 0],
        "cdf": [1, 0],
        "sf": [0, 1],
        "logpdf": [-np.inf] * 2,
        "logcdf": [0, -np.inf],
        "logsf": [-np.inf, 0],
    }
    assert_array_equal(values[2:], limits.get(name, np.nan) if law in LINE else np.nan)


@each(ALL)
def test_a_pickle_and_a_file_are_exact(law, tmp_path):
    X = law.rvs(50, random_state=0)
    law.save(tmp_path / "law.json")
    assert_array_equal(bm.load(tmp_path / "law.json").logpdf(X), law.logpdf(X))
    assert_array_equal(pickle.loads(pickle.dumps(law)).logpdf(X), law.logpdf(X))
