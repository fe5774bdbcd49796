"""Laws whose parameters differ by row."""

import dask.array as da
import mpmath
import numpy as np
import pytest
from helpers import rng
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

from bellmix import special

X, LOC = rng(0).normal(0, 3, (2, 1003))
SCALE, SHAPE = rng(1).lognormal(1, 1.5, (2, 1003))


def test_they_match_scipy_and_broadcast():
    p, column = rng(2).random(1003), SHAPE[:3, None]
    assert_allclose(special.t_logpdf(X, SHAPE, LOC, SCALE), stats.t.logpdf(X, SHAPE, LOC, SCALE), rtol=1e-11)
    assert_allclose(special.t_cdf(X, column, LOC, SCALE), stats.t.cdf(X, column, LOC, SCALE), rtol=1e-11)
    assert_allclose(special.t_ppf(p, SHAPE + 1, LOC, 2), stats.t.ppf(p, SHAPE + 1, LOC, 2), rtol=1e-9)
    assert_allclose(special.von_mises_logpdf(X, SHAPE, LOC), stats.vonmises.logpdf(X, SHAPE, LOC), 1e-12, 1e-12)
    assert special.t_logpdf(0.5, np.inf) == approx(stats.norm.logpdf(0.5), rel=1e-15)
    assert special.von_mises_logpdf(350, 2, 10, period=360) == approx(stats.vonmises.logpdf(np.pi / 9, 2) - 4.04822696)


@pytest.mark.parametrize("df", [1e-200, 1e-3, 1, 31.5, 1e6, 1e15])
@pytest.mark.parametrize("x", [0, 3, 1e200])
def test_the_t_density_at_extremes(df, x):
    with mpmath.workdps(60):
        v = mpmath.mpf(df)
        peak = mpmath.loggamma((v + 1) / 2) - mpmath.loggamma(v / 2) - mpmath.log(v * mpmath.pi) / 2
        exact = float(peak - (v + 1) / 2 * mpmath.log1p(mpmath.mpf(x) ** 2 / v))
    assert special.t_logpdf([x, x], [df, df]) == approx([exact, exact], rel=1e-14)


@pytest.mark.parametrize("name", ["t_logpdf", "t_cdf", "t_ppf", "von_mises_logpdf"])
def test_a_missing_argument_spoils_only_its_row(name):
    count = 3 if name == "von_mises_logpdf" else 4
    arguments = np.where(np.eye(count, count + 1), np.nan, 0.7)
    assert np.isnan(getattr(special, name)(*arguments)).tolist() == [True] * count + [False]


@pytest.mark.parametrize(
    ("arguments", "message"), [((0, 0), "df must be positive"), ((0, 3, np.inf), "loc"), ((0, 3, 0, [1, -1]), "scale")]
)
def test_a_bad_parameter_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        special.t_logpdf(*arguments)


def test_lazy_arguments_give_a_lazy_result():
    found = special.t_logpdf(da.from_array(X, 100), SHAPE, 1, da.from_array(SCALE, 100))
    assert isinstance(found, da.Array)
    assert_allclose(found.compute(), special.t_logpdf(X, SHAPE, 1, SCALE), rtol=1e-15)
