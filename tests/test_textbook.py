"""The textbook's statements, each by an independent route, and the limits of each law."""

import numpy as np
import pytest
from helpers import rng
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import integrate, optimize, special, stats

import bellmix as bm

ANGLES = np.linspace(0.1, 6.2, 9)


def test_t_is_a_gamma_mixture_of_gaussians():
    law = bm.StudentT.from_gamma(1, 1.7, 0.4)
    mixed = integrate.quad(
        lambda tau: stats.norm.pdf(2.5, 1, tau**-0.5) * stats.gamma.pdf(tau, 1.7, scale=2.5), 0, np.inf
    )
    assert (law.pdf(2.5), law.df, law.precision) == approx((mixed[0], 3.4, 1.7 / 0.4), rel=1e-7)


def test_t_runs_from_cauchy_to_gaussian():
    x = np.linspace(-30, 30, 61)
    assert_allclose(bm.StudentT(1).cdf(x), stats.cauchy.cdf(x), rtol=1e-13)
    assert_allclose(bm.StudentT(1e300).cdf(x), special.ndtr(x), rtol=1e-12)


def test_moments_of_t_that_diverge_or_do_not_exist():
    assert_array_equal(
        [[bm.StudentT(df).mean(), bm.StudentT(df).var()] for df in (1, 2, 3)], [[np.nan] * 2, [0, np.inf], [0, 3]]
    )
    assert bm.StudentT(1).tail_mean(0.1) == -np.inf
    shape = np.array([[2, 0.5], [0.5, 1]])
    assert_allclose(bm.MultivariateT([0, 0], shape, 6).covariance(), 1.5 * shape)
    assert_allclose(bm.MultivariateT([0, 0], shape, 6).precision, np.linalg.inv(shape))
    assert_array_equal(bm.MultivariateT([0, 0], shape, 2).var(), np.inf)
    assert bm.MultivariateT([0, 0], shape, 6).entropy() == approx(stats.multivariate_t([0, 0], shape, 6).entropy())


def test_outliers_barely_move_the_t_fit():
    x = rng(0).normal(size=30)
    spoilt = np.r_[x, 9, 10, 11]
    assert abs(bm.StudentT.fit(spoilt).loc - x.mean()) < 0.1 < 0.8 < abs(bm.Normal.fit(spoilt).loc - x.mean())


def test_von_mises_is_a_gaussian_on_the_circle():
    def gaussian(t):
        return stats.multivariate_normal([3, -4], 4).pdf(np.c_[np.cos(t), np.sin(t)])

    law = bm.VonMises.from_gaussian([3, -4], 2)
    assert_allclose(law.pdf(ANGLES), gaussian(ANGLES) / integrate.quad(gaussian, 0, 2 * np.pi)[0])
    assert bm.VonMises.from_gaussian([0, 1], 1, period=360).loc == approx(90)
    assert bm.VonMises(1e8).cdf(1e-4) == approx(special.ndtr(1), rel=1e-8)


def test_the_projected_normal_marginalises_the_radius():
    plane = stats.multivariate_normal([1, -0.5], [[3, 1], [1, 2]])
    along = [integrate.quad(lambda r, t=t: r * plane.pdf([r * np.cos(t), r * np.sin(t)]), 0, np.inf)[0] for t in ANGLES]
    assert_allclose(bm.ProjectedNormal(plane.mean, plane.cov).pdf(ANGLES), along, rtol=1e-7)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("loc", "cov"), [([1, 1], [[2, 0.5], [0.5, 1]]), ([-0.3, 0], [[6, 0], [0, 1]]), ([0, -4], [[1, 0], [0, 1]])]
)
def test_no_optimiser_improves_a_projected_normal_fit(loc, cov, seed):
    x = bm.ProjectedNormal(loc, cov).rvs(600, seed)
    law = bm.ProjectedNormal.fit(x)

    def loss(p):
        return -bm.ProjectedNormal(p[:2], [[p[2] ** 2 + np.exp(p[3]), p[2]], [p[2], 1]]).logpdf(x).sum()

    start = [*law.loc, law.cov[0, 1], np.log(np.linalg.det(law.cov))]
    assert law.cov[1, 1] == 1
    assert optimize.minimize(loss, start, method="Nelder-Mead").fun > loss(start) - 1e-4


@pytest.mark.parametrize("scale", [1e-7, 0.3, 1.6, 2.2, 3, 30])
def test_no_optimiser_improves_a_wrapped_normal_fit(scale):
    x = bm.WrappedNormal(2, scale).rvs(2000, 0)
    law = bm.WrappedNormal.fit(x)

    def loss(p):
        return -bm.WrappedNormal(law.loc + p[0] * law.scale, law.scale * np.exp(p[1]), period=2 * np.pi).logpdf(x).sum()

    assert optimize.minimize(loss, [0.1, -0.1], method="Nelder-Mead").fun > loss([0, 0]) - 1e-6


@pytest.mark.parametrize(("dim", "kappa"), [(2, 3), (5, 0.5), (128, 100), (3000, 4000), (16, 1e12)])
def test_directions_in_many_dimensions(dim, kappa):
    X = bm.VonMisesFisher(rng(0).normal(size=dim), kappa).rvs(2000, 0)
    law = bm.VonMisesFisher.fit(X * rng(1).lognormal(0, 100, (2000, 1)))
    assert_allclose(np.linalg.norm(X, axis=1), 1, rtol=1e-14)
    assert_allclose(law.mean(), X.mean(axis=0), atol=1e-13)
    assert law.kappa == approx(kappa, rel=0.3 if kappa < 1 else 0.06)


def test_a_row_without_a_direction_is_named():
    with pytest.raises(ValueError, match="row 1 of X is zero"):
        bm.VonMisesFisher.fit([[1, 0], [0, 0], [0, 1]])


def test_the_ends_of_kappa():
    uniform, point = bm.VonMises(0, period=360, low=0), bm.VonMises(np.inf, 90, period=360)
    assert_allclose([uniform.cdf(90), uniform.ppf(0.25), uniform.var(), uniform.entropy()], [0.25, 90, 1, np.log(360)])
    assert np.isnan(uniform.mean())
    assert_array_equal(
        [*point.cdf([89, 90]), point.ppf(0.3), point.rvs(), point.std(), point.pdf(450)], [0, 1, 90, 90, 0, np.inf]
    )
    assert bm.Mixture([uniform, point], [0.5, 0.5]).ppf([0.1, 0.4]) == approx([72, 90])


@pytest.mark.parametrize(
    ("cls", "X"), [(bm.VonMises, [0.7] * 5), (bm.VonMises, [0, 2 * np.pi]), (bm.VonMisesFisher, [[1, 2, 3], [3, 6, 9]])]
)
def test_identical_directions_have_infinite_kappa(cls, X):
    with pytest.warns(bm.DegenerateFitWarning):
        assert cls.fit(X).kappa == np.inf


def test_special_functions_broadcast_and_keep_their_limits():
    assert_allclose(
        bm.special.log_bessel_i([[0], [2.5], [0]], [0.5, 40]), np.log(special.iv([[0], [2.5], [0]], [0.5, 40]))
    )
    assert_array_equal(bm.special.log_bessel_i(0, [0, np.inf, -1, np.nan]), [0, np.inf, np.nan, np.nan])
    assert_array_equal(bm.special.log_bessel_i([1, 100], 0), -np.inf)
    assert_array_equal(bm.special.bessel_ratio([0, np.inf, np.nan], 7), [0, 1, np.nan])
    assert_array_equal(bm.special.bessel_ratio_inverse([0, 1, -0.1, 1.1]), [0, np.inf, np.nan, np.nan])
    with pytest.raises(ValueError, match="dim"):
        bm.special.bessel_ratio(1.0, 0)


@pytest.mark.parametrize("scale", [1e-170, 1e200])
def test_the_deviation_of_a_mixture_in_extreme_units(scale):
    law = bm.Mixture([bm.Normal(0, scale), bm.Normal(scale, scale)], [0.5, 0.5])
    assert law.std() / scale == approx(np.sqrt(1.25))
