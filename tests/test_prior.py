"""The default fit finds the clusters that are there, and is the exact maximum where the data determine one."""

import dask.array as da
import numpy as np
import pytest
from helpers import FORMS, clusters, purity, real_data, rng
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import bellmix as bm
from bellmix.sklearn import GaussianMixture, StudentTMixture
from benchmarks.fits import labelled
from benchmarks.fits.labelled import two_dozen

pytestmark = pytest.mark.filterwarnings("ignore:X has tied values")
NARROW = [make for make in labelled.SIMULATED if make not in (labelled.spectra, labelled.embeddings)]


def agreement(X, y, **options):
    fit = bm.fit_mixture(X, len(set(y)), **options)
    assert fit.converged
    return adjusted_rand_score(y, fit.model.predict(X))


@pytest.mark.parametrize("make", labelled.SIMULATED)
def test_plain_clusters_are_found(make):
    assert agreement(*make(rng(20))) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_they_are_found_with_five_times_as_many_columns_as_rows(seed):
    y = np.arange(2).repeat(12)
    assert agreement(rng(seed).normal(size=(24, 120)) + rng(9).normal(size=(2, 120))[y], y) == 1


@pytest.mark.parametrize("make", NARROW)
def test_they_are_found_by_t(make):
    assert agreement(*make(rng(21)), family="t") > 0.95


@pytest.mark.parametrize("family", ["gaussian", "t"])
@pytest.mark.parametrize("make", [labelled.night_sky, labelled.customers, labelled.ratings, labelled.error_codes])
def test_they_are_found_through_gaps(make, family):
    X, y = make(rng(22))
    X[np.arange(0, len(X), 7), rng(0).integers(X.shape[1], size=len(X))[::7]] = np.nan
    assert agreement(X, y, family=family) > 0.95


@pytest.mark.parametrize("form", ["diag", "spherical", "tied"])
def test_they_are_found_in_other_forms(form):
    assert agreement(*labelled.night_sky(rng(23)), covariance_type=form) > 0.95


@pytest.mark.parametrize("make", NARROW)
def test_a_fit_follows_units_and_origin(make):
    X, y = make(rng(24))
    scale = 10.0 ** rng(0).uniform(-20, 20, X.shape[1])
    moved = (X - 300.5) * scale
    plain, other = (bm.fit_mixture(data, len(set(y))) for data in (X, moved))
    assert adjusted_rand_score(plain.model.predict(X), other.model.predict(moved)) == 1
    assert other.log_likelihood + len(X) * np.log(scale).sum() == approx(plain.log_likelihood, abs=0.01)


@pytest.mark.parametrize(
    ("name", "least"), [("wine", 0.9), ("wine27", 0.9), ("biopsy", 0.7), ("thyroid", 0.8), ("crabs", 0.75)]
)
def test_real_classes(name, least):
    if name != "wine":
        real_data(name)
    assert agreement(*labelled.REAL[name]()) > least


@pytest.mark.parametrize("family", ["gaussian", "t"])
@pytest.mark.parametrize("size", [1, 100])
def test_a_point_mass_is_named_and_leaves_the_rest_exact(family, size):
    amounts = rng(0).normal(8, 2, 300 * size)
    with pytest.warns(bm.DegenerateFitWarning, match="component 0 at 0 in column 'paid'"):
        fit = bm.fit_mixture({"paid": np.r_[np.zeros(700 * size), amounts]}, 2, family=family)
    assert (fit.point_masses, fit.collapsed, fit.shrunk) == ([(0, 0, 0)], [0], [])
    assert fit.model.weights == approx([0.7, 0.3], abs=1e-3)
    assert fit.model.components[1].mean() == approx(amounts.mean(), abs=0.02)


def test_a_point_mass_is_selected():
    assert bm.select_mixture(labelled.claims(rng(0))[0], range(1, 6)).best.n_components == 3


def test_no_deviation_goes_under_one_step():
    fit = bm.fit_mixture(0.5 * labelled.whole_degrees(rng(0))[0][:, 0], 2)
    assert min(c.scale for c in fit.model.components) == approx(0.5 / np.sqrt(2 * np.pi), rel=0.3)
    assert min(c.scale for c in fit.model.components) > 0.4999 / np.sqrt(2 * np.pi)


def test_partitions_give_the_fit_in_memory():
    X = labelled.night_sky(rng(0))[0]
    here, there = (bm.fit_mixture(data, 4) for data in (X, da.from_array(X, chunks=(700, 3))))
    assert there.log_likelihood == approx(here.log_likelihood, rel=1e-9) and there.point_masses == here.point_masses


def test_held_parameters_and_a_background_combine_with_it():
    X, y = labelled.two_dozen(rng(0))
    fit = bm.fit_mixture(X, 3, fixed={0: {"loc": [7, 0, 0, 0]}})
    assert list(fit.model.components[0].loc) == [7, 0, 0, 0] and purity(fit.model.predict(X), y) == 1
    x = np.r_[np.zeros(500), rng(0).normal(30, 1, 300), rng(1).uniform(-50, 50, 100)]
    assert bm.fit_mixture(x, 2, background=True).model.weights * 900 == approx([500, 300, 100], abs=10)


@pytest.mark.parametrize("family", ["von_mises", "wrapped_normal"])
def test_a_stuck_vane_takes_one_component(family):
    x = np.r_[np.full(300, 90.0), np.degrees(rng(0).vonmises(np.repeat([4, 0], [900, 500]), 9)).round() % 360]
    fit = bm.fit_mixture(x, 3, family=family, period=360)
    assert fit.point_masses == [(2, 0, 90)] and fit.model.weights * 1700 == approx([900, 500, 300], abs=5)


def test_rounding_costs_large_data_no_component():
    truth = bm.Mixture([bm.Normal(0, 6), bm.Normal(2, 2), bm.Normal(-4, 2)], [0.6, 0.25, 0.15])
    x = truth.rvs(60_000, random_state=0).round()
    assert bm.fit_mixture(x, 3).log_likelihood == approx(bm.fit_mixture(x, 3, init=truth).log_likelihood, abs=0.01)


def test_chance_makes_few_spikes():
    samples = (rng(n).normal(np.arange(n) % 3 // 2 * 3.0) for n in range(20, 120))
    assert sum(min(c.scale for c in bm.fit_mixture(x, 2).model.components) < 0.2 for x in samples) <= 2


def test_a_narrow_cluster_of_few_rows_stays_narrow():
    X = np.r_[rng(0).normal(size=(1000, 3)), rng(1).normal(0.5, 1e-4, (20, 3))]
    fit = bm.fit_mixture(X, 2)
    assert fit.model.components[1].std() == approx(X[1000:].std(axis=0), rel=0.15)


@pytest.mark.parametrize("form", FORMS)
def test_a_determined_fit_is_the_exact_maximum(form):
    X = clusters(400, 2, 2, gap=4)[0]
    default, plain = (bm.fit_mixture(X, 2, covariance_type=form, prior=prior) for prior in ("auto", None))
    assert default.log_likelihood == approx(plain.log_likelihood, abs=1e-5) and not default.shrunk


def test_only_the_small_component_is_shrunk():
    X = np.r_[rng(0).normal(size=(200, 4)), rng(1).normal(9, 1, (4, 4))]
    fit = bm.fit_mixture(X, 2)
    large, small = fit.model.components
    assert fit.shrunk == [1] and "shrunk" in str(fit)
    assert large.cov == approx(np.cov(X[:200].T, bias=True)) and np.linalg.eigvalsh(small.cov)[0] > 0.2
    assert bm.fit_mixture(X, 2, init=fit.model).log_likelihood == approx(fit.log_likelihood, abs=0.01)
    assert GaussianMixture(2, random_state=0).fit(X).score(X) * 204 == approx(fit.log_likelihood)


def test_the_estimators_take_the_prior():
    X = real_data("crabs").iloc[:, 3:8]
    assert GaussianMixture(2, prior=None, random_state=0).fit(X).score(X) * 200 == approx(-1354.157, abs=0.01)


def test_copies_are_reported():
    with pytest.warns(bm.DegenerateFitWarning, match="equal to another"):
        twins = bm.Mixture([bm.Normal()] * 2, [0.5, 0.5])
        assert bm.fit_mixture(rng(0).normal(size=200), 2, init=twins, accelerate=False).collapsed == [0, 1]


def test_df_stays_within_its_bounds():
    heavy, light = rng(0).standard_cauchy(400), rng(0).uniform(50, 51, 400)
    assert [bm.StudentT.fit(x, df=(2, 20)).df for x in (heavy, light)] == approx([2, 20])
    assert bm.MultivariateT.fit(np.c_[light, light[::-1]], df=(2, 20)).df == approx(20)
    both = np.r_[heavy.clip(-30, 30), light][:, None]
    assert sorted(StudentTMixture(2, df=(2, 20), random_state=0).fit(both).dfs_) == approx([2, 20])
    for bounds in (5, 2), (0, 3), (1, np.nan):
        with pytest.raises(ValueError, match="df"):
            bm.fit_mixture(heavy, 2, family="t", df=bounds)


def test_weight_type_says_how_many_rows_there_are():
    X, weights = clusters(300, 2, 2)[0], rng(0).uniform(500, 1500, 300)
    sizes = [bm.fit_mixture(X, 2, sample_weight=weights, weight_type=kind).n_samples for kind in ("counts", "survey")]
    assert sizes == approx([weights.sum(), weights.sum() ** 2 / (weights**2).sum()])
    with pytest.raises(ValueError, match="weight_type"):
        bm.select_mixture(X, sample_weight=weights.round())
    with pytest.raises(ValueError, match="weight_type"):
        bm.fit_mixture(X, 2, sample_weight=weights.round()).bootstrap(X, 2, sample_weight=weights.round())


def test_shares_of_a_histogram_fit_as_its_counts():
    counts, edges = np.histogram(np.r_[rng(0).normal(0, 2, 3000), rng(1).normal(5, 0.5, 500)], 40)
    fits = [bm.fit_mixture(edges[1:], 2, sample_weight=weights) for weights in (counts, counts / 3500)]
    assert fits[1].model.logpdf(edges) == approx(fits[0].model.logpdf(edges), rel=1e-4)


@pytest.mark.parametrize("form", ["diag", "full", "VEI"])
def test_one_row_is_no_narrow_cluster(form):
    for seed in range(10):
        X, y = two_dozen(rng(seed))
        fit = bm.fit_mixture(X, 3, covariance_type=form)
        assert not fit.collapsed and purity(fit.model.predict(X), y) > 0.9


@pytest.mark.parametrize("options", [{}, {"covariance_type": "VEE"}, {"covariance_type": "factor", "rank": 1}], ids=str)
def test_heavy_tails_in_many_columns_take_no_single_row(options):
    y = np.repeat([0, 1, 2], 40)
    X = rng(1).normal(size=(120, 50)) + 1.5 * rng(2).normal(size=(3, 50))[y]
    for seed in range(3):
        assert purity(bm.fit_mixture(X, 3, family="t", random_state=seed, **options).model.predict(X), y) == 1
