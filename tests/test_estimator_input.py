"""The data, starting values and attributes that the estimators take."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import FORMS, clusters, rng
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from sklearn import mixture

import bellmix as bm
from bellmix.sklearn import GaussianMixture

# Some starts end in equal components, as they do in scikit-learn.
pytestmark = pytest.mark.filterwarnings("error", "ignore:.*equal to another")

X, _, CENTRES = clusters(400, 3, 2, gap=4)
FRAME = pd.DataFrame(X, columns=list("abc"))
STEPS = {"tol": 1e-4, "reg_covar": 1e-6, "max_iter": 200, "n_init": 1, "init_params": "kmeans", "random_state": 0}
CONTAINERS = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "arrow": lambda frame: pa.RecordBatch.from_pandas(frame),
    "records": lambda frame: frame.to_records(index=False),
    "dask": lambda frame: dd.from_pandas(frame, 2),
    "dict": lambda frame: frame.to_dict("list"),
}


@pytest.mark.parametrize("first", CONTAINERS)
@pytest.mark.parametrize("second", CONTAINERS)
def test_labels_are_compared_between_any_containers(first, second):
    estimator = GaussianMixture().fit(CONTAINERS[first](FRAME))
    assert list(estimator.feature_names_in_) == list(estimator.model_.columns) == ["a", "b", "c"]
    assert_array_equal(estimator.score_samples(CONTAINERS[second](FRAME)), estimator.model_.logpdf(X))
    for other in FRAME[["b", "a", "c"]], FRAME.rename(columns={"a": "z"}), FRAME[["a", "b"]]:
        for method in estimator.predict, estimator.partial_fit:
            with pytest.raises(ValueError, match=r"feature names|same columns"):
                method(CONTAINERS[second](other))


@pytest.mark.parametrize("kind", CONTAINERS)
def test_labels_on_one_side_alone_warn(kind):
    labelled = CONTAINERS[kind](FRAME)
    for first, second in (labelled, X), (X, labelled):
        estimator = GaussianMixture().fit(labelled).fit(first)
        with pytest.warns(UserWarning, match="was fitted with"):
            estimator.predict(second)


def test_labels_that_are_numbers_are_compared_too():
    numbered = pd.DataFrame(X)
    estimator = GaussianMixture().fit(numbered[[2, 0, 1]])
    assert not hasattr(estimator, "feature_names_in_")
    assert estimator.score(numbered[[2, 0, 1]]) == estimator.score(X[:, [2, 0, 1]])
    for other in numbered, numbered[[1, 0, 2]]:
        with pytest.raises(ValueError, match="same order"):
            estimator.predict(other)


def test_cells_are_read_as_fit_mixture_reads_them():
    masked = np.ma.masked_array(X, rng(0).random(X.shape) < 0.1)
    gaps = masked.filled(np.nan)
    coded = pa.table({name: pa.array(gaps[:, j], from_pandas=True).dictionary_encode() for j, name in enumerate("abc")})
    for data in masked, list(masked), coded, pd.DataFrame(gaps).astype("Float64"):
        model = bm.fit_mixture(data, 1).model
        assert_array_equal(GaussianMixture(random_state=0).fit(data).score_samples(data), model.logpdf(data))


@pytest.mark.parametrize("cells", [X.astype("datetime64[s]"), X.astype("timedelta64[s]"), X.astype(str), X + 1j])
def test_what_is_not_a_number_is_refused(cells):
    for method in GaussianMixture().fit, GaussianMixture().fit(X).predict:
        for error in TypeError, ValueError:
            with pytest.raises(error, match="real numbers"):
                method(cells)


def test_weights_stay_with_the_rows_of_a_shuffled_dask_frame():
    i = np.arange(1000)
    frame = dd.from_pandas(pd.DataFrame({"i": i, "x": i * 1.0, "w": (i < 500) * 1.0}), 8).shuffle("i")
    assert_allclose(GaussianMixture().fit(frame[["x"]], sample_weight=frame["w"]).means_, 249.5)


def conditioned(digits, seed=0):
    turn = np.linalg.qr(rng(seed).normal(size=(3, 3)))[0]
    return turn * np.logspace(0, digits, 3) @ turn.T


def skewed(by):
    return conditioned(1) * (1 + by * np.tri(3, k=-1))


def both(**settings):
    return [cls(2, **STEPS | settings) for cls in (GaussianMixture, mixture.GaussianMixture)]


@pytest.mark.parametrize(
    ("settings", "rtol"),
    [
        ({"precisions_init": [skewed(9e-6)] * 2}, 1e-10),
        ({"precisions_init": skewed(-9e-6), "covariance_type": "tied"}, 1e-10),
        ({"precisions_init": [1e-9 * skewed(0.1)] * 2}, 1e-7),
        ({"precisions_init": np.linalg.inv(np.float32([conditioned(1)] * 2))}, 1e-5),
        ({"precisions_init": [np.linalg.inv(conditioned(12, seed)) for seed in (0, 1)]}, 1e-3),
        ({"precisions_init": [[1, 2, 3]] * 2, "covariance_type": "diag"}, 1e-10),
        ({"precisions_init": [np.eye(3)] * 2, "reg_covar": 0, "init_params": "random_from_data"}, 1e-7),
        ({"weights_init": np.float32([0.3, 0.7000005])}, 1e-5),
        ({"weights_init": [0.3, 0.7 + 9e-9]}, 1e-7),
        ({"means_init": pd.DataFrame(np.float32(CENTRES))}, 1e-5),
    ],
)
def test_starting_values_give_scikit_learns_fit(settings, rtol):
    ours, peer = (estimator.fit(X) for estimator in both(**settings))
    assert_allclose(ours.lower_bounds_[1:], peer.lower_bounds_[1:], rtol=rtol)
    assert_allclose(ours.means_, peer.means_, rtol=rtol, atol=rtol)


@pytest.mark.parametrize(
    "settings",
    [
        {"precisions_init": [skewed(2e-5)] * 2},
        {"precisions_init": [np.ones((3, 3)) - np.eye(3)] * 2},
        {"precisions_init": [np.zeros((3, 3))] * 2},
        {"precisions_init": np.eye(3)},
        {"precisions_init": [1, 0], "covariance_type": "spherical"},
        {"weights_init": [0.3, 0.7 + 1e-7]},
        {"weights_init": [-0.1, 1.1]},
        {"weights_init": [1 + 1e-9, 0]},
        {"weights_init": [[0.5, 0.5]]},
        {"means_init": CENTRES.T},
        {"means_init": CENTRES * np.nan},
    ],
)
def test_starting_values_that_scikit_learn_refuses_are_refused_by_name(settings):
    ours, peer = both(**settings)
    with pytest.raises(ValueError):
        peer.fit(X)
    with pytest.raises(ValueError, match=next(iter(settings))):
        ours.fit(X)


@pytest.mark.parametrize("digits", [-17, -16, -15, 15, 16, 17])
def test_barely_definite_precisions_are_accepted_as_in_scikit_learn(digits):
    for seed in range(20):
        matrix = conditioned(digits, seed)
        ours, peer = both(precisions_init=matrix + matrix.T, covariance_type="tied", init_params="random", tol=1e300)
        try:
            peer.fit(X)
        except ValueError:
            continue
        assert np.isfinite(ours.fit(X).score(X))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("weights_", np.array([0.2, 0.3])),
        ("weights_", np.float32([1 / 3, 2 / 3])),
        ("precisions_cholesky_", np.linalg.cholesky([conditioned(2), conditioned(-2)])),
        ("precisions_cholesky_", np.linalg.cholesky([conditioned(8), conditioned(-8)], upper=True)),
    ],
)
def test_attributes_set_by_hand_score_as_in_scikit_learn(name, value):
    ours, peer = (estimator.fit(X) for estimator in both())
    for estimator in ours, peer:
        setattr(estimator, name, value)
    assert_allclose(ours.score_samples(X), peer.score_samples(X), rtol=1e-6)
    assert ours.bic(X) == approx(peer.bic(X))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("weights_", [-0.5, -0.5]),
        ("weights_", [1.0]),
        ("means_", [0, 0, 0]),
        ("precisions_cholesky_", np.eye(3)),
        ("precisions_cholesky_", np.zeros((2, 3, 3))),
    ],
)
def test_bad_attributes_are_refused_by_name(name, value):
    estimator = GaussianMixture(2, random_state=0).fit(X)
    setattr(estimator, name, value)
    with pytest.raises(ValueError, match=name):
        estimator.predict(X)


@pytest.mark.parametrize("form", FORMS)
def test_a_fit_restarts_from_its_own_attributes(form):
    first = GaussianMixture(2, covariance_type=form, random_state=0).fit(X)
    start = {f"{name}_init": getattr(first, f"{name}_") for name in ("weights", "means", "precisions")}
    assert GaussianMixture(2, covariance_type=form, max_iter=0, **start).fit(X).score(X) == approx(first.score(X))
