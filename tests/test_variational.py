"""BayesianGaussianMixture beside scikit-learn's."""

import inspect
import pickle

import numpy as np
import pytest
from helpers import FORMS, clusters, purity, rng
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats
from sklearn import mixture

import bellmix as bm
from bellmix.sklearn import BayesianGaussianMixture

X, LABELS, _ = clusters(600, 3, 3, gap=8)
EXPLICIT = {"tol": 1e-2, "reg_covar": 1e-5, "max_iter": 500, "n_init": 1, "init_params": "kmeans", "random_state": 0}
KINDS = "dirichlet_process", "dirichlet_distribution"


def assert_same_fit(ours, peer):
    for name in (name for name in dir(peer) if name.endswith("_") and not name.startswith("_")):
        theirs = getattr(peer, name)
        theirs = np.squeeze(theirs) if name.startswith("lower_bound") else theirs  # a tied one has a stray axis
        assert np.shape(getattr(ours, name)) == np.shape(theirs), name
        assert_allclose(getattr(ours, name), theirs, rtol=1e-7, atol=1e-9, err_msg=name)
    for method in "predict", "predict_proba", "score_samples", "score":
        assert_allclose(getattr(ours, method)(X), getattr(peer, method)(X), rtol=1e-7, atol=1e-9, err_msg=method)


def both(**options):
    return [cls(**EXPLICIT | options) for cls in (BayesianGaussianMixture, mixture.BayesianGaussianMixture)]


def test_every_parameter_is_there():
    ours, peer = (inspect.signature(type(each)).parameters for each in both())
    assert list(ours) == list(peer)


@pytest.mark.parametrize("form", FORMS[:4])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("start", ["kmeans", "random_from_data"])
def test_explicit_options_take_the_same_steps(form, kind, start):
    options = {"covariance_type": form, "weight_concentration_prior_type": kind, "init_params": start}
    assert_same_fit(*(each.fit(X) for each in both(n_components=5, **options)))


@pytest.mark.parametrize(
    ("form", "matrix"), [("full", np.eye(3) + 1), ("tied", np.eye(3)), ("diag", [1.0, 2, 3]), ("spherical", 0.5)]
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_given_priors_and_warm_starts(form, matrix):
    priors = {"mean_prior": [1, 2, 3], "mean_precision_prior": 0.1, "degrees_of_freedom_prior": 2.5}
    pair = both(n_components=4, covariance_type=form, covariance_prior=matrix, max_iter=2, warm_start=True, **priors)
    for _ in range(3):
        assert_same_fit(*(each.fit(X) for each in pair))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", FORMS[:4])
def test_the_default_finds_the_clusters_and_a_bound_as_high(kind, form):
    options = {"n_components": 10, "covariance_type": form, "weight_concentration_prior_type": kind}
    ours = BayesianGaussianMixture(**options, random_state=0).fit(X)
    assert ours.converged_ and (ours.weights_ > 0.01).tolist() == [True] * 3 + [False] * 7
    assert purity(ours.predict(X), LABELS) > 0.98
    assert ours.lower_bound_ > both(**options, reg_covar=0)[1].fit(X).lower_bound_ - 1e-4


def test_the_model_is_the_posterior_predictive_law():
    ours = BayesianGaussianMixture(2, random_state=0).fit(X[:12, :2])
    r, nu, beta = rng(0), ours.degrees_of_freedom_[0], ours.mean_precision_[0]
    covariances = stats.invwishart(nu, nu * ours.covariances_[0]).rvs(100_000, r)
    rows = ours.means_[0] + np.sqrt(1 + 1 / beta) * np.matvec(
        np.linalg.cholesky(covariances), r.normal(size=(100_000, 2))
    )
    assert isinstance(ours.model_.components[0], bm.MultivariateT)
    assert stats.kstest(rows @ [1, -2], ours.model_.components[0].project([1, -2]).cdf).pvalue > 0.01
    assert_allclose(ours.model_.weights, ours.weights_)


def test_units_weights_gaps_and_pickles():
    def fitted(rows, **given):
        return BayesianGaussianMixture(6, random_state=0).fit(rows, **given)

    plain, units = fitted(X), np.array([1e-6, 1, 1e7])
    assert_allclose(fitted((X + 1e3) * units).means_ / units - 1e3, plain.means_, atol=1e-3)
    counts = rng(0).integers(1, 4, 600)
    assert fitted(X, sample_weight=counts).lower_bound_ == approx(fitted(np.repeat(X, counts, axis=0)).lower_bound_)
    gappy = np.where(rng(1).random(X.shape) < 0.1, np.nan, X)
    assert_allclose(fitted(gappy).means_[:3], plain.means_[:3], atol=0.15)
    assert pickle.loads(pickle.dumps(plain)).score(X) == plain.score(X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"degrees_of_freedom_prior": 2}, "greater than 2"),
        ({"mean_prior": [0, 0]}, "mean_prior must have shape"),
        ({"covariance_prior": np.ones((3, 3))}, "positive definite"),
        ({"covariance_type": "VEE"}, "covariance_type"),
    ],
)
def test_bad_priors_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        BayesianGaussianMixture(2, **options).fit(X)
