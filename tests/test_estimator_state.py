"""What the estimators keep, and refuse, from one call to the next."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import clusters
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from sklearn import clone, config_context, exceptions

from bellmix.sklearn import GaussianMixture, StudentTMixture, VonMisesMixture

X = clusters(400, 2, 2, gap=4, df=6)[0]
FRAME = pd.DataFrame(X, columns=["a", "b"])
WIDER = pd.DataFrame(clusters(400, 3, 2, gap=2)[0], columns=["x", "y", "z"])
ESTIMATORS = GAUSSIAN, T, ANGLES = [
    GaussianMixture(2, random_state=0),
    StudentTMixture(2, random_state=0),
    VonMisesMixture(2, period=16, random_state=0),
]
REFUSED_WHEN_WARM = [
    *((estimator, {"n_components": 3}) for estimator in ESTIMATORS),
    (T, {"df": 3}),
    (ANGLES, {"period": 32}),
    (ANGLES, {"period": None}),
    (ANGLES, {"low": -8}),
]
FOLLOWED_WHEN_WARM = [
    (GAUSSIAN, {"covariance_type": "diag"}),
    (GAUSSIAN, {"covariance_type": "tied"}),
    (T, {"covariance_type": "spherical"}),
    (T, {"df": "tied"}),
    (clone(T).set_params(df=3), {"df": None}),
    (clone(T).set_params(df=np.inf), {"df": None}),
]


@pytest.mark.parametrize(("estimator", "change"), REFUSED_WHEN_WARM + FOLLOWED_WHEN_WARM, ids=repr)
def test_partial_fit_refuses_a_changed_model(estimator, change):
    changed, kept = (clone(estimator).partial_fit(X[:200]) for _ in range(2))

    with pytest.raises(ValueError, match=f"{min(change)} has changed from .* to .*: call fit"):
        changed.set_params(**change).partial_fit(X[200:])
    assert changed.bic(X) == kept.bic(X)
    changed.set_params(**estimator.get_params())
    assert_array_equal(changed.partial_fit(X[200:]).means_, kept.partial_fit(X[200:]).means_)


@pytest.mark.parametrize(("estimator", "change"), REFUSED_WHEN_WARM, ids=repr)
def test_a_warm_start_refuses_another_count_turn_or_held_df(estimator, change):
    with pytest.raises(ValueError, match=f"{min(change)} has changed.*warm_start=False"):
        clone(estimator).fit(X).set_params(warm_start=True, **change).fit(X)


@pytest.mark.parametrize(("estimator", "change"), FOLLOWED_WHEN_WARM, ids=repr)
def test_a_warm_start_follows_another_form_or_df(estimator, change):
    warm = clone(estimator).fit(X).set_params(warm_start=True, **change).fit(X)
    assert warm.bic(X) == approx(clone(estimator).set_params(**change).fit(X).bic(X))
    warm.partial_fit(X)


def test_periods_are_compared_by_value():
    periods = {"a": 16, "b": 20}
    estimator = VonMisesMixture(period=periods).partial_fit(FRAME)
    estimator.set_params(period=frozendict(periods)).partial_fit(FRAME).fit(FRAME)
    estimator.set_params(period=periods).fit(FRAME)
    periods["b"] = 24
    with pytest.raises(ValueError, match="period has changed"):
        estimator.partial_fit(FRAME)
    VonMisesMixture().partial_fit(X / 10).set_params(period=2 * np.pi).partial_fit(X * 100)


def test_a_model_pruned_by_hand_can_be_continued():
    estimator = GaussianMixture(3, warm_start=True, random_state=0).fit(X)
    for name in "weights_", "means_", "precisions_cholesky_":
        setattr(estimator, name, getattr(estimator, name)[:1])
    assert_allclose(estimator.set_params(n_components=1).fit(X).means_, [X.mean(axis=0)])


def interrupt(*arguments):
    raise KeyboardInterrupt


FAILURES = {
    "infinity": (WIDER.replace(WIDER.x[3], np.inf), {}, None),
    "infinity without names": (np.full((9, 5), np.inf), {}, None),
    "text": (WIDER.assign(x="a"), {}, None),
    "no rows": (WIDER[:0], {}, None),
    "weights": (WIDER, {}, -np.ones(400)),
    "parameter": (WIDER, {"n_components": 0}, None),
    "too few rows": (WIDER, {"n_components": 500}, None),
    "warning": (WIDER, {"max_iter": 1, "tol": 0}, None),
}


def assert_untouched(estimator, before):
    after = {name: value for name, value in vars(estimator).items() if name not in estimator.get_params()}
    assert after.keys() == before.keys() - estimator.get_params().keys()
    assert all(value is before[name] for name, value in after.items())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("method", ["fit", "fit_predict", "partial_fit"])
@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_fit_changes_nothing(estimator, method, failure):
    data, change, weights = FAILURES[failure]
    fresh, fitted = clone(estimator), clone(estimator).fit(FRAME)
    scores = fitted.score_samples(FRAME)
    for each in fresh, fitted:
        before = vars(each).copy()
        with pytest.raises((ValueError, UserWarning)):
            getattr(each.set_params(**change), method)(data, sample_weight=weights)
        assert_untouched(each, before)
    assert_array_equal(fitted.score_samples(FRAME), scores)
    with pytest.raises(exceptions.NotFittedError):
        fresh.predict(FRAME)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("method", ["fit", "fit_predict", "partial_fit"])
def test_a_late_interrupt_changes_nothing(estimator, method, monkeypatch):
    fitted = clone(estimator).fit(FRAME)
    before = vars(fitted).copy()
    monkeypatch.setattr(type(fitted), "_set_component_attributes", interrupt)
    with pytest.raises(KeyboardInterrupt):
        getattr(fitted, method)(FRAME if method == "partial_fit" else WIDER)
    assert_untouched(fitted, before)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_a_pickle_without_the_optional_records_carries_on(estimator):
    bare, whole = (clone(estimator).fit(FRAME) for _ in range(2))
    del bare._fitted_definition, bare._labels
    loaded = pickle.loads(pickle.dumps(bare))
    with warnings.catch_warnings(action="error"):
        assert loaded.partial_fit(FRAME).score(FRAME) == approx(whole.partial_fit(FRAME).score(FRAME))
    change = {"period": 9} if estimator is ANGLES else {"covariance_type": "diag"}
    with pytest.raises(ValueError, match="has changed"):
        pickle.loads(pickle.dumps(bare)).set_params(**change).partial_fit(FRAME)


def test_parameter_validation_can_be_switched_off():
    with config_context(skip_parameter_validation=True):
        assert GaussianMixture(verbose_interval=0).fit(X).converged_
