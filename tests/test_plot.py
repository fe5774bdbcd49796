"""The pictures draw what the model says."""

import io

import numpy as np
import pandas as pd
import pytest
from helpers import clusters, rng
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from pytest import approx

import bellmix as bm


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture
def polar():
    return Figure().add_subplot(projection="polar")


def test_curves_add_up_over_a_histogram_of_unit_area(ax):
    x = clusters(2000, 1, 2)[0][:, 0].round(1)
    model = bm.fit_mixture(x, 2).model
    assert bm.plot.density(model, x, ax=ax) is ax
    total, *parts = ax.lines
    assert_allclose(total.get_ydata(), model.pdf(total.get_xdata()))
    assert_allclose(total.get_ydata(), sum(part.get_ydata() for part in parts))
    heights, edges, _ = ax.patches[0].get_data()
    assert heights @ np.diff(edges) == approx(1, abs=0.003)
    assert_allclose((edges + 0.05).round(1), edges + 0.05, atol=1e-9)


@pytest.mark.parametrize(
    "law", [bm.MultivariateNormal([1, 2], [[2, 1], [1, 2]]), bm.MultivariateT([1, 2], [[2, 1], [1, 2]], 3)]
)
def test_ellipses_hold_their_mass(law, ax):
    bm.plot.clusters(law, law.rvs(100, 0), (1, 0), ax=ax)
    assert_allclose([law.outlier_pvalue(patch.get_xy()[7, ::-1]) for patch in ax.patches], [0.5, 0.05])


@pytest.mark.parametrize("draw", ["density", "clusters"])
def test_names_stay_text_beside_angles_gaps_and_a_background(draw, ax):
    X = clusters(500, 3, 2)[0]
    frame = pd.DataFrame(np.where(rng(0).random(X.shape) < 0.1, np.nan, X), columns=["$x^$", "turn", "z"])
    getattr(bm.plot, draw)(bm.fit_mixture(frame, 2, period={"turn": 12}, background=True), frame, ax=ax)
    ax.figure.savefig(io.BytesIO())
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("$x^$", "turn")


@pytest.mark.parametrize("bins", [None, 16])
def test_a_rose_of_rounded_readings_has_no_false_petals(bins, polar):
    bm.plot.rose(np.tile(np.arange(10, 361, 10), 5), bm.VonMises(0, period=360), bins=bins, compass=True, ax=polar)
    assert_allclose([petal.get_height() for petal in polar.patches], polar.lines[0].get_ydata()[0])
    assert (polar.get_theta_direction(), polar.get_xticklabels()[2].get_text()) == (-1, "E")


def test_a_rose_names_what_is_wrong(ax, polar):
    with pytest.raises(ValueError, match="period"):
        bm.plot.rose([10, 350], ax=polar)
    with pytest.raises(ValueError, match="polar"):
        bm.plot.rose([1, 2], ax=ax)


def test_selection_marks_the_best(ax):
    result = bm.select_mixture(bm.datasets.old_faithful(), range(1, 5), covariance_type=["full", "tied"])
    full, tied, best = bm.plot.selection(result, ax=ax).lines
    assert_allclose([*full.get_ydata(), *tied.get_ydata()], [fit.bic for fit in result.fits])
    assert best.get_xydata().tolist() == [[3, result.best.bic]]
