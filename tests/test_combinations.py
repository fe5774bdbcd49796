"""Weights, gaps, angles, held parameters and a background, alone and together."""

import numpy as np
import pytest
from helpers import FORMS, clusters, purity, real_data, rng
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import optimize

import bellmix as bm


@st.composite
def problems(draw):
    """Two clusters on two measurements and an angle, with any mix of features."""
    seed = draw(st.integers(0, 10**6))
    X, labels, _ = clusters(250, 2, 2, seed, gap=7, df=5)
    X = np.c_[X, np.degrees(rng(seed).vonmises(2.0 * labels, 6)) % 360]
    X[rng(seed + 1).random(X.shape) < draw(st.sampled_from([0, 0.15]))] = np.nan
    options = {
        "family": draw(st.sampled_from(["gaussian", "t"])),
        "covariance_type": draw(st.sampled_from(FORMS)),
        "background": draw(st.booleans()),
        "fixed": draw(st.sampled_from([None, {0: {"kappa": 5.0}}, {1: {"weight": 0.4}}])),
        "period": {2: 360},
    }
    return X, rng(seed + 2).integers(0, 4, 250), options


@given(problems())
def test_a_weight_is_a_number_of_copies(problem):
    X, counts, options = problem
    weighted = bm.fit_mixture(X, 2, sample_weight=counts, **options)
    copied = bm.fit_mixture(np.repeat(X, counts, axis=0), 2, init=weighted.model, **options)
    scaled = bm.fit_mixture(X, 2, sample_weight=counts * 1e-200, **options)
    assert (weighted.n_samples, weighted.bic) == (copied.n_samples, approx(copied.bic, abs=1e-3))
    assert weighted.log_likelihood == approx(
        np.nansum(counts[counts > 0] * weighted.model.logpdf(X[counts > 0])), rel=1e-11
    )
    assert scaled.log_likelihood / scaled.n_samples == approx(weighted.log_likelihood / weighted.n_samples, abs=1e-6)
    assert np.all(np.diff(weighted.history) > -1e-9)


def nudged(model, p, options):
    """The model moved by p, within what the options leave free."""
    form, held = options["covariance_type"], options["fixed"] or {}
    components = list(model.components)
    for k in range(2):
        (_, line), (_, angle) = components[k].parts
        own, shared = p[9 * k :], p[0 if form.startswith("tied") else 9 * k :]
        stretch = np.diag(np.exp(shared[[2, 2 if form.endswith("spherical") else 3]]))
        stretch[1, 0] = shared[4] * (form in ("full", "tied"))
        if options["family"] == "t":
            df = 1 / max(1 / line.df + own[5], 1e-300)
            line = bm.MultivariateT(line.loc + own[:2], stretch @ line.shape @ stretch.T, df)
        else:
            line = bm.MultivariateNormal(line.loc + own[:2], stretch @ line.cov @ stretch.T)
        kappa = angle.kappa * np.exp(own[6] * ("kappa" not in held.get(k, {})))
        components[k] = bm.Product([((0, 1), line), (2, bm.VonMises(kappa, angle.loc + own[7], period=360, low=0))])
    weights = model.weights * np.exp(np.r_[p[8], p[17], 0][: len(components)])
    if 1 in held:
        weights[1] = 0
        weights *= 0.6 / weights.sum()
        weights[1] = 0.4
    return bm.Mixture(components, weights / weights.sum())


@given(problems())
def test_no_optimiser_improves_the_fit(problem):
    X, counts, options = problem
    fit = bm.fit_mixture(X, 2, sample_weight=counts, **options)
    X, counts = X[counts > 0], counts[counts > 0]

    def loss(p):
        return -np.nansum(counts * nudged(fit.model, p, options).logpdf(X))

    found = optimize.minimize(loss, np.zeros(18), method="L-BFGS-B", bounds=[(-0.3, 0.3)] * 18, options={"maxiter": 15})
    assert -found.fun < fit.log_likelihood + 1e-4


def test_a_row_of_zero_weight_affects_nothing():
    X = clusters(300, 2, 2)[0]
    spoilt, weights = np.r_[X, [[1e300, np.inf]]], np.r_[np.ones(300), 0]
    for options in {}, {"background": True}, {"period": {1: 20}}:
        fit = bm.fit_mixture(spoilt, 2, sample_weight=weights, **options)
        assert fit.bic == approx(bm.fit_mixture(X, 2, **options).bic, abs=1e-4)


def test_other_weights_count_as_their_effective_size():
    x, weights = rng(0).normal(size=500), rng(1).random(500)
    assert bm.fit_mixture(x, 1, sample_weight=weights).n_samples == approx(weights.sum() ** 2 / (weights @ weights))
    assert bm.Normal.fit(x, sample_weight=weights).loc == approx(np.average(x, weights=weights), rel=1e-12)


def test_a_histogram_fits_as_its_values_do():
    x = np.round(np.r_[rng(0).normal(0, 4, 60_000), rng(1).normal(9, 2, 20_000)])
    values, counts = np.unique(x, return_counts=True)
    binned, whole = bm.select_mixture(values, range(1, 6), sample_weight=counts).best, bm.fit_mixture(x, 2)
    assert binned.bic == approx(whole.bic, abs=0.01)


def test_heavy_weights_on_few_rows_of_large_data():
    X = np.r_[clusters(100_000, 2, 1)[0], rng(1).normal(12, 1, (50, 2))]
    model = bm.fit_mixture(X, 2, sample_weight=np.r_[np.full(100_000, 1e-4), np.ones(50)]).model
    assert_allclose(model.weights, [5 / 6, 1 / 6])


def test_held_parameters_in_a_class_fit():
    X = rng(0).standard_t(5, (400, 2)) + 1
    assert bm.Normal.fit(X[:, 0], loc=0.1).scale == approx(np.sqrt(np.mean((X[:, 0] - 0.1) ** 2)), rel=1e-12)
    assert_allclose(bm.MultivariateNormal.fit(X, loc=0).cov, X.T @ X / 400)
    law = bm.MultivariateT.fit(X, df=49, shape=[[1.1, 0.3], [0.3, 0.7]])
    assert (law.df, law.shape.tolist()) == (49, [[1.1, 0.3], [0.3, 0.7]])
    angles = rng(0).vonmises(0.3, 4, 500)
    assert bm.special.bessel_ratio(bm.VonMises.fit(angles, loc=0).kappa) == approx(np.cos(angles).mean(), rel=1e-12)
    assert bm.VonMises.fit(angles, loc=3).kappa == 0
    assert bm.VonMises.fit(angles, kappa=1).loc == approx(bm.circmean(angles))
    assert_array_equal(bm.Uniform.fit(X, low=-99).high, X.max(axis=0))
    with pytest.raises(ValueError, match="no parameter 'floc'"):
        bm.StudentT.fit(X[:, 0], floc=0)


def test_held_values_place_components_without_a_start():
    x = rng(0).normal(5 * rng(1).integers(5, size=2000), 0.8)
    places = [15, 0, 20, 5]
    fit = bm.fit_mixture(x, 5, fixed={k: {"loc": loc} for k, loc in enumerate(places)})
    assert [c.loc for c in fit.model.components] == [*places, approx(10, abs=0.2)]
    assert fit.n_parameters == 10


def test_only_the_weights_of_any_mixture_are_refitted():
    parts = [bm.Normal(0, 1), bm.StudentT(3, 4, 0.7), bm.Uniform(low=-20, high=20)]
    x = bm.Mixture(parts, [0.2, 0.7, 0.1]).rvs(20_000, random_state=0)
    fit = bm.fit_mixture(x, 3, init=bm.Mixture(parts, [0.4, 0.3, 0.3]), fixed="components")
    assert_allclose(fit.model.weights, [0.2, 0.7, 0.1], atol=0.01)
    assert (fit.n_parameters, repr(fit.model.components)) == (2, repr(tuple(parts)))


@pytest.mark.parametrize("k", [1, 3])
def test_a_background_takes_the_clutter(k):
    X = np.r_[clusters(900, 2, k, gap=10)[0], rng(1).uniform(-40, 40, (600, 2))]
    fit = bm.fit_mixture(X, k, background=True)
    box = fit.model.components[-1]
    assert_array_equal([box.low, box.high], [X.min(axis=0), X.max(axis=0)])
    assert (fit.model.weights[-1], fit.n_parameters) == (approx(0.4, abs=0.02), 6 * k)
    assert bm.fit_mixture(X, k, background=True, init=fit.model).log_likelihood == approx(fit.log_likelihood, abs=1e-4)
    assert "uniform" in str(fit)


def test_a_background_on_the_circle_keeps_the_mixture_circular():
    x = np.r_[rng(0).vonmises(0, 12, 7000), rng(1).uniform(-np.pi, np.pi, 3000)] * 90 / np.pi
    model = bm.fit_mixture(x, 1, family="von_mises", period=180, background=True, fixed={0: {"loc": 0}}).model
    assert (model.period, model.low, model.weights[1]) == (180, -90, approx(0.3, abs=0.015))
    assert model.pdf(70) == approx(model.pdf(250)) and model.cdf(0) == approx(0.5)


@pytest.mark.parametrize("family", ["von_mises", "wrapped_normal"])
def test_a_torus_with_a_period_for_each_column(family):
    labels = rng(0).integers(3, size=900)
    turns = rng(1).normal(np.array([[0, 0.5], [0.5, 0.5], [0.5, 0]])[labels], 0.05) % 1
    model = bm.fit_mixture(turns * [360, 24], 3, family=family, period={0: 360, 1: 24}, low={1: -12}).model
    assert purity(model.predict(turns * [360, 24]), labels) == 1
    assert [(model.marginal(j).period, model.marginal(j).low) for j in (0, 1)] == [(360, 0), (24, -12)]


@pytest.mark.parametrize("dim", [3, 200])
def test_clusters_of_directions(dim):
    truth = bm.Mixture([bm.VonMisesFisher(np.eye(dim)[k], 30 + dim / 2) for k in range(3)], [0.5, 0.3, 0.2])
    X, labels = truth.rvs(3000, random_state=0, return_labels=True)
    fit = bm.fit_mixture(X * rng(0).lognormal(0, 3, (3000, 1)), 3, family="von_mises_fisher")
    assert purity(fit.model.predict(X), labels) > 0.99
    assert (fit.log_likelihood, fit.n_parameters) == (approx(fit.model.logpdf(X).sum(), rel=1e-11), 3 * dim + 2)


def test_household_spending():
    model = bm.fit_mixture(real_data("household")[["housing", "food", "service"]], 2, family="von_mises_fisher").model
    assert_allclose(sorted(c.kappa for c in model.components), [17.96, 114.70], rtol=1e-3)


TWO = bm.Mixture([bm.Product([(0, bm.Normal(k)), (1, bm.VonMises(1, 1, period=24))]) for k in (0, 1)], [0.5, 0.5])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_weight": [1, 2]}, "sample_weight must have one entry for each of the 50 rows"),
        ({"sample_weight": np.r_[np.ones(49), np.nan]}, "sample_weight .* row 49"),
        ({"sample_weight": np.zeros(50)}, "sample_weight is zero"),
        ({"period": 360}, r"period=\{1: 360\}"),
        ({"period": {"x": 360}}, "no column 'x'"),
        ({"low": {0: 0}}, "period does not make it an angle"),
        ({"init": TWO, "period": {1: 360}}, "period is 360, but init has 24"),
        ({"init": TWO, "family": "t"}, "family 't'"),
        ({"fixed": {2: {"loc": 0}}}, "component 2"),
        ({"fixed": {0: ["loc"]}}, "init must have it"),
        ({"fixed": {0: {"mean": 0}}}, "no parameter 'mean'"),
        ({"fixed": {0: {"loc": [1, 2, 3]}}}, "loc must have 2 entries"),
        ({"fixed": {0: {"weight": 1.2}}}, "weights in fixed sum to 1.2"),
        (
            {"fixed": {0: {"cov": [[1, 0.5], [0.5, 1]]}}, "covariance_type": "diag"},
            "does not have covariance_type 'diag'",
        ),
        ({"fixed": {0: {"cov": 1}, 1: {"cov": 2}}, "covariance_type": "tied"}, "held at two values"),
        ({"fixed": "components"}, "needs init"),
        ({"fixed": "weights"}, "fixed must be"),
        ({"background": True, "family": "von_mises_fisher"}, "background"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        bm.fit_mixture(rng(0).normal(size=(50, 2)), 2, **options)


def test_a_background_needs_a_box():
    with pytest.raises(ValueError, match="column 1 of X is constant"):
        bm.fit_mixture(np.c_[np.arange(9), np.ones(9)], 1, background=True)
