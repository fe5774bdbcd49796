"""The shortcuts that quantiles take."""

from concurrent.futures import ThreadPoolExecutor

import mpmath as mp
import numpy as np
import pytest
from helpers import rng
from numpy.testing import assert_allclose, assert_array_equal

import bellmix as bm
from benchmarks.accuracy import exact
from benchmarks.accuracy.sweeps import MASSES

STEPS = np.arange(1, 128) / 128
NEAR_STEPS = np.sort(np.r_[STEPS, np.nextafter(STEPS, 0), np.nextafter(STEPS, 1), rng(0).random(500)])

MIXTURES = {
    "apart": lambda: bm.Mixture([bm.Normal(-30), bm.Normal(0, 0.01), bm.StudentT(3, 50)], [0.25, 0.01, 0.74]),
    "heavy": lambda: bm.Mixture([bm.StudentT(0.05), bm.Normal(2)], [0.5, 0.5]),
    "circular": lambda: bm.Mixture([bm.VonMises(400, 3.1), bm.VonMises(2, -1)], [0.3, 0.7]),
    "with a gap": lambda: bm.Mixture([bm.Uniform(low=0, high=1), bm.Uniform(low=5, high=6)], [0.5, 0.5]),
}


@pytest.mark.parametrize("df", [1, 2, 4])
def test_closed_forms_match_mpmath(df):
    with mp.workdps(40):
        for p in MASSES:
            x = float(bm.StudentT(df).isf(p))
            assert abs((exact.t_sf(x, df) - p) / mp.exp(exact.t_logpdf(x, df)) / x) < 2e-15
    assert_array_equal(bm.StudentT(df).ppf([0, 0.5, 1, -0.1, 1.1, np.nan]), [-np.inf, 0, np.inf] + [np.nan] * 3)


@pytest.mark.parametrize("name", MIXTURES)
def test_mixture_quantiles_invert_the_tails(name):
    law = MIXTURES[name]()
    assert_allclose(law.cdf(law.ppf(NEAR_STEPS)), NEAR_STEPS, rtol=1e-12)
    assert_allclose(law.sf(law.isf(NEAR_STEPS)), NEAR_STEPS, rtol=1e-12)


@pytest.mark.parametrize("name", MIXTURES)
def test_mixture_quantiles_do_not_depend_on_earlier_calls(name):
    make = MIXTURES[name]
    together = make().ppf(NEAR_STEPS)
    assert_array_equal([make().ppf(p) for p in NEAR_STEPS], together)
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(np.concatenate(list(pool.map(make().ppf, np.array_split(NEAR_STEPS, 40)))), together)


def test_a_point_mass_holds_its_whole_range_of_quantiles():
    law = bm.Mixture([bm.VonMises(0, period=360, low=0), bm.VonMises(np.inf, 90, period=360, low=0)], [0.5, 0.5])
    inside = NEAR_STEPS[(NEAR_STEPS > 0.126) & (NEAR_STEPS < 0.624)]
    assert_array_equal(law.ppf(inside), 90)
    assert_array_equal(law.isf(1 - inside), 90)
    outside = NEAR_STEPS[(NEAR_STEPS < 0.124) | (NEAR_STEPS > 0.626)]
    assert_allclose(law.cdf(law.ppf(outside)), outside, rtol=1e-12)


@pytest.mark.parametrize("width", [1e-15, 1e-16, 1e-17, 1e-300])
def test_a_spike_does_not_stop_the_search(width):
    law = bm.Mixture([bm.Normal(0), bm.Normal(5, width), bm.Normal(10)], [0.7, 0.1, 0.2])
    assert_allclose([law.ppf(0.5), law.isf(0.5)], bm.Normal().ppf(0.5 / 0.7), rtol=1e-12)
    assert_allclose(law.ppf([0.71, 0.75, 0.79]), 5, rtol=1e-15)


def test_quantiles_beyond_the_doubles_are_infinite():
    law = bm.Mixture([bm.StudentT(0.001), bm.Normal()], [0.5, 0.5])
    assert_array_equal(law.ppf([1e-5, 0.1, 0.9]), [-np.inf, -np.inf, np.inf])
