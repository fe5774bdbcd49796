"""mclust's forms, beside a general optimiser, and selection among them."""

import dask.array as da
import numpy as np
import pytest
from helpers import LINKED_FORMS, clusters, purity, real_data, rng
from numpy.testing import assert_allclose
from pytest import approx
from scipy import linalg, optimize, special, stats
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score

import bellmix as bm
from bellmix.sklearn import GaussianMixture

IRIS, SPECIES = load_iris(return_X_y=True)
SIX = {"EII": "tied_spherical", "VII": "spherical", "EEI": "tied_diag", "VVI": "diag", "EEE": "tied", "VVV": "full"}


def matrices(model):
    return np.array([c.shape if isinstance(c, bm.MultivariateT) else c.cov for c in model.components])


def assert_has_form(all_matrices, form):
    values = np.linalg.eigvalsh(all_matrices)
    volumes = np.exp(np.log(values).mean(axis=1))
    first, *others = all_matrices / volumes[:, None, None]
    if form[0] == "E":
        assert_allclose(volumes, volumes[0], rtol=1e-9)
    for other in others:
        if form[1] == "E":
            assert_allclose(np.linalg.eigvalsh(other), np.linalg.eigvalsh(first), rtol=1e-9)
        if form[2] != "V":
            assert_allclose(first @ other, other @ first, atol=1e-9)
        if form[1:] in ("EE", "EI"):
            assert_allclose(other, first, atol=1e-9)
        if form[2] == "I":
            assert_allclose(other, np.diag(np.diag(other)))


def turned_clusters():
    X, labels, _ = clusters(500, 3, 2, gap=5)
    return np.where(labels[:, None], X @ [[1.5, 0.6, 0], [0, 0.7, 0.3], [0.2, 0, 1.1]], X), labels


def highest_by_scipy(X, labels, form):
    """Two components in three columns: volume, shape and orientation each have one set of numbers, or two."""

    def log_likelihood(numbers):
        parts = []
        for k in range(2):
            volume = numbers[7 + k * (form[0] == "V")]
            shape = numbers[9:13].reshape(2, 2)[k * (form[1] == "V")]
            turn = np.zeros((3, 3))
            turn[np.triu_indices(3, 1)] = numbers[13:].reshape(2, 3)[k * (form[2] == "V")] * (form[2] != "I")
            axes, logs = linalg.expm(turn - turn.T), volume + np.r_[shape, -shape.sum()]
            z = (X - numbers[3 * k : 3 * k + 3]) @ axes * np.exp(-logs / 2)
            weight = special.log_expit(numbers[6] * (1 - 2 * k))
            parts.append(weight - ((z**2).sum(axis=1) + logs.sum() + 3 * np.log(2 * np.pi)) / 2)
        return np.logaddexp(*parts).sum()

    start = np.r_[X[labels == 0].mean(0), X[labels == 1].mean(0), 0.1 * rng(0).normal(size=13)]
    return -optimize.minimize(lambda numbers: -log_likelihood(numbers), start).fun


@pytest.mark.parametrize("form", LINKED_FORMS)
def test_a_form_reaches_the_maximum_that_a_general_optimiser_finds(form):
    X, labels = turned_clusters()
    fit = bm.fit_mixture(X, 2, covariance_type=form)
    assert_has_form(matrices(fit.model), form)
    assert fit.log_likelihood == approx(highest_by_scipy(X, labels, form), abs=1e-3)
    parts = [
        w * stats.multivariate_normal(c.loc, c.cov).pdf(X)
        for w, c in zip(fit.model.weights, fit.model.components, strict=True)
    ]
    assert fit.log_likelihood == approx(np.log(sum(parts)).sum())


# mclust 6's counts, and its log-likelihoods when it starts from the species.
@pytest.mark.parametrize(
    ("form", "count", "log_likelihood"),
    [
        *[("VEI", 20, -339.469), ("EVI", 24, -340.086), ("VEE", 26, -237.560), ("EVE", 30, -234.140)],
        *[("VVE", 32, -215.241), ("EEV", 36, -214.850), ("VEV", 38, -186.073), ("EVV", 42, -205.536)],
    ],
)
def test_iris_is_fitted_as_well_as_by_mclust(form, count, log_likelihood):
    fit = bm.fit_mixture(real_data("iris").iloc[:, :4], 3, covariance_type=form, prior=None)
    assert fit.n_parameters == count
    assert fit.log_likelihood > log_likelihood - 0.01


@pytest.mark.parametrize(("code", "name"), SIX.items())
def test_six_of_the_names_are_other_spellings(code, name):
    fit = bm.fit_mixture(IRIS, 3, covariance_type=code)
    assert fit.covariance_type == code
    assert fit.log_likelihood == bm.fit_mixture(IRIS, 3, covariance_type=name).log_likelihood


@pytest.mark.parametrize("form", LINKED_FORMS)
@pytest.mark.parametrize("family", ["gaussian", "t"])
def test_weights_gaps_and_dask_combine_with_a_form(form, family):
    X, labels = turned_clusters()
    X = np.where(rng(1).random(X.shape) < 0.05, np.nan, X)
    counts = rng(2).integers(1, 4, len(X))
    options = {"family": family, "covariance_type": form, "df": "tied" if family == "t" else None}
    fit = bm.fit_mixture(X, 2, sample_weight=counts, **options)
    assert_has_form(matrices(fit.model), form)
    assert purity(fit.model.predict(X), labels) > 0.95
    assert bm.fit_mixture(np.repeat(X, counts, axis=0), 2, **options).log_likelihood == approx(fit.log_likelihood)
    lazy = bm.fit_mixture(da.from_array(X, 200), 2, sample_weight=counts, **options)
    assert lazy.log_likelihood == approx(fit.log_likelihood)
    again = bm.fit_mixture(X, 2, sample_weight=counts, init=fit.model, **options)
    assert again.initial_log_likelihood == approx(fit.log_likelihood, abs=1e-6)


@pytest.mark.parametrize("form", LINKED_FORMS)
def test_few_rows_keep_the_prior_and_the_form(form):
    X, labels, _ = clusters(24, 5, 3, gap=12)
    fit = bm.fit_mixture(X, 3, covariance_type=form)
    assert fit.shrunk and not fit.collapsed
    assert purity(fit.model.predict(X), labels) == 1
    assert_has_form(matrices(fit.model), form)


@pytest.mark.parametrize("form", LINKED_FORMS)
def test_a_fit_follows_the_units_that_its_form_allows(form):
    units = np.array([1e-4, 3, 1e6, 1] if bm._core.FORMS[form]["follows_units"] else [1e5] * 4)
    plain, moved = (bm.fit_mixture(X, 3, covariance_type=form) for X in (IRIS, (IRIS + 100) * units))
    assert moved.log_likelihood + 150 * np.log(units).sum() == approx(plain.log_likelihood, abs=1e-4)


@pytest.mark.parametrize("form", LINKED_FORMS)
def test_a_constant_column_is_no_part_of_a_volume(form):
    with pytest.warns(bm.DegenerateFitWarning, match="column 2"):
        fit = bm.fit_mixture(np.insert(turned_clusters()[0], 2, 7.0, axis=1), 2, covariance_type=form)
    plain = bm.fit_mixture(turned_clusters()[0], 2, covariance_type=form)
    assert_allclose(matrices(fit.model.marginal([0, 1, 3])), matrices(plain.model), atol=2e-3)


@pytest.mark.parametrize("form", LINKED_FORMS)
def test_one_column_has_only_a_volume(form):
    x = IRIS[:, 2]
    same = bm.fit_mixture(x, 2, covariance_type="tied" if form[0] == "E" else "full")
    assert bm.fit_mixture(x, 2, covariance_type=form).bic == approx(same.bic)


def test_what_a_linked_form_cannot_do_is_refused():
    with pytest.raises(ValueError, match="links the components' matrices"):
        bm.fit_mixture(IRIS, 2, covariance_type="VEE", fixed={0: {"cov": np.eye(4)}})
    with pytest.raises(ValueError, match="up to 512 columns"):
        bm.fit_mixture(np.zeros((9, 600)), 2, covariance_type="VEV")


@pytest.mark.parametrize(("form", "shape"), [("VEV", (3, 4, 4)), ("EVI", (3, 4)), ("EEE", (4, 4)), ("VII", (3,))])
def test_the_estimator_takes_the_names(form, shape):
    assert GaussianMixture(3, covariance_type=form, random_state=0).fit(IRIS).covariances_.shape == shape


def test_selection_tries_the_forms_that_follow_units_or_all():
    def forms(**options):
        return {fit.covariance_type for fit in bm.select_mixture(IRIS, [2, 3], **options).fits}

    assert forms() == {"tied_diag", "VEI", "EVI", "diag", "tied", "VEE", "EVV", "full"}
    assert len(forms(covariance_type="all")) == 14
    best = bm.select_mixture(IRIS, covariance_type="all").best
    assert (best.covariance_type, best.n_components, best.bic) == ("VEV", 2, approx(561.73, abs=0.01))  # as mclust


def test_selection_finds_the_wines_in_any_units():
    X, y = load_wine(return_X_y=True)
    found = [bm.select_mixture(rows).best.model.predict(rows) for rows in (X, X / X.std(0))]
    assert adjusted_rand_score(*found) == 1
    assert adjusted_rand_score(y, found[0]) > 0.75


def test_selection_suits_the_number_of_rows():
    assert bm.select_mixture([1.0, 2.5]).best.n_components == 1
    assert bm.select_mixture([0.1, 0.5, 0.2, 0.8, 30.3, 30.1, 30.9, 30.4]).best.n_components == 2
    grid = 9.0 * np.array(np.divmod(np.arange(25), 5)).T
    assert bm.select_mixture(rng(0).normal(np.repeat(grid, 40, axis=0))).best.n_components == 25


def test_selection_says_when_it_stops_short():
    x = rng(0).normal(np.repeat(1.1 ** np.arange(105), 12), np.repeat(1.1 ** np.arange(105), 12) * 1e-4)
    with pytest.warns(bm.ConvergenceWarning, match="still falling at 100"):
        bm.select_mixture(x, covariance_type="full", n_init=1)
