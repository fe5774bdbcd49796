"""Circular summaries and histograms."""

import numpy as np
import pytest
from helpers import rng
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import stats

import bellmix as bm

CUBE = rng(0).vonmises(2, 1.5, (7, 200, 3)) % (2 * np.pi)


@pytest.mark.parametrize("axis", [None, 0, 1, -1, (0, 2)])
@pytest.mark.parametrize("name", ["circmean", "circvar", "circstd"])
def test_summaries_match_scipy(name, axis):
    assert_allclose(getattr(bm, name)(CUBE, axis=axis), getattr(stats, name)(CUBE, axis=axis), rtol=1e-9)


@given(st.integers(0, 1000), st.floats(-720, 720))
def test_the_mean_direction_turns_with_the_data(seed, turn):
    x = rng(seed).normal(0, 40, 20_001)
    moved = bm.circmean(x + turn, period=360, low=-90)
    assert -90 <= moved < 270
    assert (moved - turn - bm.circmean(x, period=360) + 180) % 360 == approx(180, abs=1e-10)


def test_the_seam_opposites_and_axial_data():
    assert [bm.circmean([a, 360 - a], period=360) for a in range(1, 90)] == approx([0] * 89, abs=1e-12)
    assert np.isnan(bm.circmean([30, 210], period=360)) and bm.circstd([30, 210], period=360) == np.inf
    assert bm.circmean([30, 210], period=180) == approx(30)
    assert bm.circmean([-10, -30], period=360) == approx(-20)


def test_tight_angles_keep_their_spread():
    x = 2 + 1e-10 * rng(0).normal(size=1000)
    assert bm.circstd(np.r_[5, x], sample_weight=np.r_[1e-40, np.ones(1000)]) == approx((x - 2).std(), rel=1e-9)


def test_weights_are_copies_and_gaps_are_left_out():
    counts = rng(1).integers(0, 4, 200)
    expected = bm.resultant_length(np.repeat(CUBE, counts, axis=1), axis=1)
    assert_allclose(bm.resultant_length(CUBE, sample_weight=counts * 1e300, axis=1), expected)
    assert bm.circmean([1, np.nan, 2, 500], sample_weight=[1, 1, 1, 0]) == approx(1.5)
    assert np.isnan([bm.circmean([]), bm.circvar([np.nan])]).all()


@pytest.mark.parametrize("resolution", [0.4, 10, 200])
def test_rounded_readings_are_shared_by_the_arcs_that_they_cover(resolution):
    x = np.random.default_rng(0).uniform(-400, 400, 300)
    counts, edges = bm.circular_histogram(x, 50, period=360, resolution=resolution)
    starts = (x - resolution / 2 - edges[0]) % 360 + edges[0] + np.array([[0], [-360]])
    below = np.clip((edges[:, None] - starts.ravel()) / resolution, 0, 1).sum(axis=1)
    assert_allclose(counts, np.diff(below), atol=1e-10)


def test_histograms():
    x, weights = rng(0).uniform(0, 24, 50_000), rng(1).random(50_000)
    for options, numpy_options in (
        ({}, {}),
        ({"sample_weight": weights, "density": True}, {"weights": weights, "density": True}),
    ):
        counts, edges = bm.circular_histogram(x + 48, 7, period=24, **options)
        assert_allclose(counts, np.histogram(x, edges, **numpy_options)[0])
    counts, edges = bm.circular_histogram([0, 360, 315, 44, 45, 180, np.nan], 4, period=360, centered=True)
    assert_array_equal([*counts, *edges], [4, 1, 1, 0, -45, 45, 135, 225, 315])


def test_rounded_readings_make_no_false_petals():
    readings = np.arange(10, 361, 10)
    assert np.ptp(bm.circular_histogram(readings, 16, period=360, centered=True)[0]) == 1
    assert_allclose(bm.circular_histogram(readings, 16, period=360, centered=True, resolution=10)[0], 36 / 16)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bm.circmean([10, 350]), "period"),
        (lambda: bm.circular_histogram([10, 350], 4), "period"),
        (lambda: bm.circmean([1, np.inf]), "infinite"),
        (lambda: bm.circmean([1, 2], period=0), "period must be positive"),
        (lambda: bm.circmean([1, 2], sample_weight=[1, -1]), "sample_weight .* row 1"),
        (lambda: bm.circmean([1, 2], sample_weight=[0, 0]), "sample_weight is zero"),
        (lambda: bm.circmean([1, 2], sample_weight=[1]), "sample_weight has shape"),
        (lambda: bm.circular_histogram([1], 0), "bins"),
        (lambda: bm.circular_histogram([1], 4, resolution=10), "resolution"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("members", [1, 3, 48])
@pytest.mark.parametrize("spread", [1e-9, 100])
@pytest.mark.parametrize("summary", [bm.circmean, bm.circvar, bm.resultant_length])
def test_many_short_groups_are_summarised_as_each_alone(members, spread, summary):
    x = rng(0).uniform(10, 700, (400, 1)) + spread * rng(1).random((400, members))
    x[300, 0] = np.nan
    assert_allclose(summary(x, period=360, axis=1), [summary(row, period=360) for row in x], rtol=1e-12)
