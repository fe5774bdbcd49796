"""Ties, rounding, redundant columns and too few rows."""

import numpy as np
import pytest
from helpers import FORMS, LINKED_FORMS, clusters, purity, real_data, rng
from pytest import approx

import bellmix as bm

X, LABELS, _ = clusters(600, 2, 2, gap=11)


def assert_usable(fit, data):
    assert fit.log_likelihood == approx(fit.model.logpdf(data).sum(), rel=1e-6)
    assert np.isfinite(fit.model.rvs(10, random_state=0)).all()


@pytest.mark.parametrize("family", ["gaussian", "t"])
@pytest.mark.parametrize("form", FORMS + LINKED_FORMS)
@pytest.mark.parametrize("value", [0, 3, -1e12])
def test_a_constant_column_changes_no_label(family, form, value):
    data = np.c_[np.full(600, value), X]
    with pytest.warns(bm.DegenerateFitWarning, match="column 0"):
        fit = bm.fit_mixture(data, 2, family=family, covariance_type=form)
    assert purity(fit.model.predict(data), LABELS) == 1 and not fit.collapsed
    assert_usable(fit, data)


@pytest.mark.parametrize("family", ["gaussian", "t"])
@pytest.mark.parametrize("form", ["full", "tied"])
@pytest.mark.parametrize("store", [np.asarray, np.float32, lambda a: a.round(6), lambda a: a * 1e-7 + 5])
def test_a_collinear_column_changes_no_label(family, form, store):
    data = store(np.c_[X, X @ [2, -1]])
    with pytest.warns(bm.DegenerateFitWarning, match="column 2"):
        fit = bm.fit_mixture(data, 2, family=family, covariance_type=form)
    assert purity(fit.model.predict(data), LABELS) == 1 and not fit.collapsed and fit.converged
    assert_usable(fit, data)


@pytest.mark.parametrize("family", ["gaussian", "t"])
@pytest.mark.parametrize(("n", "d", "k"), [(1, 3, 1), (5, 12, 1), (20, 50, 2), (30, 200, 3)])
def test_fewer_rows_than_the_model_needs(family, n, d, k):
    data = rng(n).normal(size=(n, d))
    with pytest.warns(bm.DegenerateFitWarning):
        assert_usable(bm.fit_mixture(data, k, family=family, prior=None, n_init=1), data)
    if n > 1:
        fit = bm.fit_mixture(data, k, family=family, n_init=1)
        assert fit.shrunk == list(range(k)) and not fit.collapsed
        assert_usable(fit, data)


@pytest.mark.parametrize(
    "options", [{}, {"family": "t"}, {"covariance_type": "tied"}, {"family": "von_mises", "period": 36}]
)
def test_selection_on_rounded_values_picks_no_spikes(options):
    x = np.round(rng(0).normal(0, 1.5, 1000))
    assert len(bm.select_mixture(x, range(1, 13), **options).best.model.weights) == 1


@pytest.mark.parametrize("options", [{}, {"family": "t"}, {"family": "von_mises"}])
def test_more_components_than_values_is_reported(options):
    x = np.repeat([1.0, 2.0], 50)
    with pytest.warns(bm.DegenerateFitWarning, match="collapsed"):
        fit = bm.fit_mixture(x, 3, **options)
    assert fit.collapsed
    assert_usable(fit, x)


@pytest.mark.filterwarnings("ignore::bellmix.DegenerateFitWarning")
@pytest.mark.parametrize("n", [3000, 12_000])
def test_a_nearly_constant_flag_does_not_make_one_component_win(n):
    rows, labels, _ = clusters(n, 2, 4, gap=9)
    data = np.c_[rows, np.isin(np.arange(n), [5, 700])]
    best = bm.select_mixture(data).best
    assert best.n_components == 4 and purity(best.model.predict(data), labels) > 0.99


def test_a_few_ties_do_not_take_a_component():
    data = np.r_[X, np.tile(X[0], (15, 1))]
    fit = bm.fit_mixture(data, 2)
    assert purity(fit.model.predict(X), LABELS) == 1 and not fit.collapsed


def test_an_unbounded_t_likelihood_is_reported():
    x = np.r_[np.zeros(350), rng(0).standard_t(4, 150)]
    with pytest.warns(bm.DegenerateFitWarning, match="tied"):
        assert bm.StudentT.fit(x).loc == approx(0, abs=1e-6)


@pytest.mark.parametrize("centre", [[20, -20], X[0]], ids=["apart", "inside"])
def test_a_small_tight_cluster_is_real(centre):
    fit = bm.fit_mixture(np.r_[X, rng(1).normal(centre, 1e-3, (15, 2))], 3)
    assert fit.model.weights[-1] * 615 == approx(15, abs=1.1) and not fit.collapsed


def test_a_nearly_constant_column_has_its_exact_variance():
    x = np.r_[np.zeros(3_000_000), 1.0]
    assert bm.Normal.fit(x).scale == approx(x.std(), rel=1e-9)


@pytest.mark.parametrize("k", [4, 5])
def test_rounded_wind_directions_have_a_sound_fit(k):
    directions = real_data("wind_london")["direction_deg"]
    assert not bm.fit_mixture(directions, k, family="von_mises", period=360).collapsed


@pytest.mark.parametrize("seed", [24, 28, 122, 269, 467, 1524])
def test_repeats_are_no_evidence_for_a_flat_component(seed):
    r = rng(seed)
    data, counts = r.standard_t(5, (80, 3)) + 5 * (r.random((80, 1)) < 0.4), r.integers(1, 4, 80)
    fits = [bm.fit_mixture(data, 3, sample_weight=counts * scale, prior=None) for scale in (1, 0.5)]
    halved = bm.fit_mixture(data, 3, sample_weight=counts / 2, prior=None, init=fits[0].model)
    assert halved.model.weights == approx(fits[0].model.weights, abs=1e-4) and not halved.collapsed
    for fit in *fits, *(bm.fit_mixture(np.repeat(data, counts, axis=0), 3, prior=prior) for prior in (None, "auto")):
        assert min(np.linalg.eigvalsh(c.cov)[0] for c in fit.model.components) > 1e-4
