"""The estimators beside scikit-learn's own."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import FORMS, clusters, purity, rng
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from sklearn import config_context, exceptions, mixture, model_selection, pipeline, preprocessing
from sklearn.utils.estimator_checks import parametrize_with_checks

import bellmix as bm
from bellmix.sklearn import (
    BayesianGaussianMixture,
    GaussianMixture,
    MixtureClassifier,
    StudentTMixture,
    VonMisesMixture,
)

X, LABELS, CENTRES = clusters(600, 3, 3, gap=3)
EXPLICIT = {"tol": 1e-4, "reg_covar": 1e-5, "max_iter": 200, "n_init": 1, "init_params": "kmeans", "random_state": 0}


@pytest.mark.filterwarnings("ignore::UserWarning")  # the checks fit tiny and constant data
@parametrize_with_checks(
    [GaussianMixture(), StudentTMixture(), VonMisesMixture(period=360), BayesianGaussianMixture(), MixtureClassifier()]
)
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def assert_same_fit(ours, peer):
    for name in (name for name in public(peer) if name.endswith("_")):
        # The weights of scikit-learn's k-means++ start do not sum to 1, which shifts its first lower bound.
        kept = slice(1, None) if (name, peer.init_params) == ("lower_bounds_", "k-means++") else ...
        assert_allclose(
            np.asarray(getattr(ours, name))[kept],
            np.asarray(getattr(peer, name))[kept],
            rtol=1e-7,
            atol=1e-10,
            err_msg=name,
        )
    for method in "predict", "predict_proba", "score_samples", "score", "bic", "aic":
        assert_allclose(getattr(ours, method)(X), getattr(peer, method)(X), rtol=1e-7, atol=1e-10, err_msg=method)


def test_every_parameter_and_public_name_is_there():
    ours, peer = (inspect.signature(cls).parameters for cls in (GaussianMixture, mixture.GaussianMixture))
    assert list(ours) == [*peer, "prior"]
    changed = {name for name in peer if ours[name].default != peer[name].default}
    assert changed == {"tol", "reg_covar", "max_iter", "n_init", "init_params"}
    assert public(GaussianMixture().fit(X)) >= public(mixture.GaussianMixture().fit(X))


@pytest.mark.parametrize("form", FORMS[:4])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"init_params": "k-means++", "n_init": 3},
        {"init_params": "random"},
        {"means_init": CENTRES},
        {"weights_init": [0.2, 0.3, 0.5]},
        {"max_iter": 0},
    ],
    ids=lambda settings: "-".join(settings),
)
@pytest.mark.filterwarnings("ignore:.*equal to another")  # plain steps from random labels stop at the saddle
def test_explicit_settings_give_scikit_learns_fit(form, settings):
    settings = EXPLICIT | settings | {"covariance_type": form}
    assert_same_fit(GaussianMixture(3, **settings).fit(X), mixture.GaussianMixture(3, **settings).fit(X))


def test_warm_starts_and_the_convergence_warning():
    pair = [
        cls(3, **EXPLICIT | {"max_iter": 2, "warm_start": True}) for cls in (GaussianMixture, mixture.GaussianMixture)
    ]
    for estimator in pair * 2:
        with pytest.warns(exceptions.ConvergenceWarning):
            estimator.fit(X)
    assert_same_fit(*pair)
    assert_same_fit(*(estimator.set_params(max_iter=500).fit(X).fit(X) for estimator in pair))


@pytest.mark.parametrize("form", FORMS)
def test_defaults_are_those_of_fit_mixture(form):
    data, weights = np.where(rng(0).random(X.shape) < 0.1, np.nan, X), rng(1).integers(1, 4, len(X))
    frame = pd.DataFrame(data, columns=list("abc"))
    for cls, family in (GaussianMixture, "gaussian"), (StudentTMixture, "t"):
        estimator = cls(3, covariance_type=form, random_state=5).fit(frame, sample_weight=weights)
        fit = bm.fit_mixture(frame, 3, family=family, covariance_type=form, sample_weight=weights, random_state=5)
        assert_array_equal(pickle.loads(pickle.dumps(estimator)).score_samples(frame), fit.model.logpdf(frame))
        assert estimator.score(frame, sample_weight=weights) == approx(estimator.lower_bound_)
        assert (estimator.model_.columns, estimator._n_parameters()) == (("a", "b", "c"), fit.n_parameters)


def test_partial_starting_values_without_init_params():
    apart, _, centres = clusters(600, 3, 3, gap=7)
    assert_allclose(GaussianMixture(3, means_init=centres[::-1]).fit(apart).means_, centres[::-1], atol=0.3)
    weighted = GaussianMixture(3, weights_init=[0.3, 0.3, 0.4]).fit(apart)
    assert weighted.score(apart) == approx(GaussianMixture(3).fit(apart).score(apart))
    with pytest.raises(ValueError, match="precisions_init"):
        GaussianMixture(2, covariance_type="spherical", precisions_init=[1, -1]).fit(X)


@pytest.mark.parametrize("form", FORMS[:4])
def test_attributes_set_by_hand_are_used(form):
    peer, ours = (
        mixture.GaussianMixture(3, covariance_type=form, random_state=0).fit(X),
        GaussianMixture(3, covariance_type=form),
    )
    for name in "weights_", "means_", "precisions_cholesky_":
        setattr(ours, name, getattr(peer, name))
    assert ours.bic(X) == approx(peer.bic(X))


def test_sample_and_verbose(capsys):
    rows, labels = GaussianMixture(3, verbose=2, verbose_interval=1, random_state=0).fit(X).sample(5000)
    assert np.all(np.diff(labels) >= 0) and rows.mean(axis=0) == approx(X.mean(axis=0), abs=0.1)
    assert capsys.readouterr().out.startswith("Initialization 0\n  Iteration 1\t time lapse")


def test_routed_weights_arrive_without_a_request():
    weights = rng(0).integers(1, 9, len(X))
    with config_context(enable_metadata_routing=True):
        steps = pipeline.make_pipeline(GaussianMixture()).fit(X, sample_weight=weights)
        assert steps.score(X, sample_weight=weights) == approx(steps[0].lower_bound_)
    assert_allclose(steps[0].means_[0], np.average(X, axis=0, weights=weights))


def test_the_html_view_lists_fitted_attributes():
    assert "precisions_cholesky_" not in GaussianMixture()._repr_html_()
    assert "precisions_cholesky_" in GaussianMixture().fit(X)._repr_html_()


def test_a_search_over_a_pipeline():
    data, labels, _ = clusters(600, 2, 2, gap=12, df=4)
    steps = pipeline.make_pipeline(preprocessing.StandardScaler(), StudentTMixture(random_state=0))
    search = model_selection.GridSearchCV(steps, {"studenttmixture__n_components": [1, 2]}, cv=3, n_jobs=2)
    assert purity(search.fit(data).predict(data), labels) > 0.99


@pytest.mark.parametrize(
    "estimator",
    [
        GaussianMixture(2),
        GaussianMixture(2, covariance_type="tied", reg_covar=0.05),
        StudentTMixture(2),
        VonMisesMixture(2, period=16),
    ],
    ids=repr,
)
@pytest.mark.parametrize("size", [7, 400])
def test_partial_fit_approaches_the_batch_fit(estimator, size):
    data = clusters(12_000, 3, 2, gap=4, df=7)[0]
    batch = estimator.set_params(random_state=0).fit(data).score(data)
    online = type(estimator)(**estimator.get_params()).partial_fit(data[:150])
    first = online.score(data)
    for start in range(150, len(data), size):
        online.partial_fit(data[start : start + size])
    assert batch - online.score(data) < min(0.01, (batch - first) / 4)


def test_partial_fit_of_one_gaussian_is_exact():
    online = GaussianMixture().partial_fit(X[:50] + 1e6)
    for rows in np.split(X[50:] + 1e6, [1, 2, 300]):
        online.partial_fit(rows)
    assert_allclose(online.covariances_[0], np.cov(X.T, bias=True), rtol=1e-8)
    with pytest.raises(ValueError, match="infinite value at row 0"):
        online.partial_fit([[np.inf, 0, 0]])
    with pytest.raises(ValueError, match="period"):
        VonMisesMixture().partial_fit(X / 10).partial_fit(X * 100)


@pytest.mark.parametrize("estimator", [GaussianMixture(2), StudentTMixture(2), VonMisesMixture(2, period=16)], ids=repr)
@pytest.mark.parametrize("method", ["predict", "predict_proba", "score_samples"])
def test_infinity_is_refused_in_scoring(estimator, method):
    with pytest.raises(ValueError, match="infinity"):
        getattr(estimator.fit(X), method)([[0, 0, 0], [np.nan, -np.inf, 0]])


def test_samples_follow_covariances_set_by_hand():
    estimator = GaussianMixture(random_state=0).fit(pd.DataFrame(rng(0).normal(size=(500, 2)), columns=["a", "b"]))
    estimator.covariances_ *= 100
    estimator.means_ += 1
    assert estimator.sample(2000)[0].std() == approx(10, rel=0.1)
    assert estimator.model_.columns == ("a", "b")


def test_bad_rows_are_named_before_scikit_learn_makes_a_start():
    with pytest.raises(ValueError, match="infinite value at row 2"):
        GaussianMixture(2, init_params="kmeans").fit([[0], [1], [np.inf], [3]])
