"""Rows whose component is known, and the classifier."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from helpers import clusters, rng
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import special, stats
from sklearn.datasets import load_digits, load_iris
from sklearn.model_selection import cross_val_score

import bellmix as bm
from bellmix.sklearn import MixtureClassifier

X, TRUTH, CENTRES = clusters(600, 2, 3, gap=4)
SOME = np.where(np.arange(600) < 15, TRUTH, -1)


def test_all_labels_give_each_class_its_own_moments():
    fit = bm.fit_mixture(X, 3, labels=TRUTH)
    assert_allclose(fit.model.weights, np.bincount(TRUTH) / 600)
    for k, own in enumerate(fit.model.components):
        assert_allclose(own.loc, X[k == TRUTH].mean(0))
        assert_allclose(own.cov, np.cov(X[k == TRUTH].T, bias=True))


def test_a_labelled_row_adds_only_its_own_component():
    fit = bm.fit_mixture(X, 3, labels=SOME)
    model = fit.model
    joint = (
        np.log(model.weights)
        + np.array([stats.multivariate_normal(c.loc, c.cov).logpdf(X) for c in model.components]).T
    )
    assert fit.log_likelihood == approx(joint[np.arange(15), SOME[:15]].sum() + special.logsumexp(joint[15:], 1).sum())
    shares = np.r_[np.eye(3)[SOME[:15]], model.responsibilities(X[15:])]
    assert_allclose([c.loc for c in model.components], shares.T @ X / shares.sum(0)[:, None], atol=1e-4)


@pytest.mark.parametrize("rows", [600, 100_000])
@pytest.mark.parametrize("seed", range(3))
def test_one_label_for_each_fixes_the_order(rows, seed):
    cells, truth, centres = clusters(rows, 3, 5, seed)
    order = rng(seed).permutation(5)
    labels = np.full(rows, -1)
    labels[np.unique(truth, return_index=True)[1]] = order
    model = bm.fit_mixture(cells, 5, labels=labels).model
    assert_allclose(np.array([c.loc for c in model.components])[order], centres, atol=0.5)


@pytest.mark.parametrize(
    "options",
    [{"family": "t"}, {"covariance_type": "VEE"}, {"covariance_type": "factor", "rank": 1}, {"background": True}],
    ids=str,
)
def test_a_class_without_labels_is_found(options):
    fit = bm.fit_mixture(X, 3, labels=np.where(SOME == 1, -1, SOME), **options)
    assert np.mean(fit.model.predict(X) == TRUTH) > 0.95


def test_angles_take_labels():
    angles = rng(0).vonmises(2 * TRUTH, 12)
    assert np.mean(bm.fit_mixture(angles, 3, family="von_mises", labels=SOME).model.predict(angles) == TRUTH) > 0.99


def test_any_container_and_any_mark_of_missing():
    expected = approx(bm.fit_mixture(X, 3, labels=SOME).log_likelihood)
    gappy = np.where(SOME < 0, np.nan, SOME)
    for labels in gappy, pd.Series(gappy).astype("Int64"), [None if k < 0 else int(k) for k in SOME]:
        assert bm.fit_mixture(X, 3, labels=labels).log_likelihood == expected
    frame = dd.from_pandas(pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "k": gappy, "w": 1}), npartitions=3)
    assert bm.fit_mixture(frame[["x", "y"]], 3, labels=frame["k"], sample_weight=frame["w"]).log_likelihood == expected
    assert bm.fit_mixture(frame[["x", "y"]], 3, labels=SOME).log_likelihood == expected
    assert bm.fit_mixture(X, 3, labels=np.full(600, -1)).log_likelihood == bm.fit_mixture(X, 3).log_likelihood


def test_selection_starts_at_the_known_classes_and_bootstrap_needs_them():
    selection = bm.select_mixture(X, labels=np.where(SOME == 2, -1, SOME))
    assert (min(fit.n_components for fit in selection.fits), selection.best.n_components) == (2, 3)
    fit = bm.fit_mixture(X, 3, labels=TRUTH)
    with pytest.raises(ValueError, match="pass bootstrap the labels"):
        fit.bootstrap(X, 2)
    spread = np.std([model.components[0].loc[0] for model in fit.bootstrap(X, 200, labels=TRUTH)])
    assert spread == approx(stats.sem(X[TRUTH == 0, 0]), rel=0.2)


@pytest.mark.parametrize(
    ("labels", "error", "message"),
    [
        (TRUTH + 1, ValueError, "labels name component 3, but n_components is 3"),
        (TRUTH - 2, ValueError, "labels must be the indices"),
        (TRUTH / 4, ValueError, "labels must be the indices"),
        (TRUTH[1:], ValueError, "one entry for each of the 600 rows"),
        (np.array(list("abc"))[TRUTH], TypeError, "factorize"),
    ],
)
def test_bad_labels_are_named(labels, error, message):
    with pytest.raises(error, match=message):
        bm.fit_mixture(X, 3, labels=labels)


def test_one_full_component_is_quadratic_discriminant_analysis():
    cells, classes = load_iris(return_X_y=True)
    cells, classes = cells[10:] + 0.01 * rng(0).normal(size=(140, 4)), classes[10:]
    own = [cells[classes == c] for c in range(3)]
    joint = np.array([len(x) * stats.multivariate_normal(x.mean(0), np.cov(x.T, bias=True)).pdf(cells) for x in own]).T
    found = MixtureClassifier(1, covariance_type="full").fit(cells, classes).predict_proba(cells)
    assert_allclose(found, joint / joint.sum(1, keepdims=True), atol=1e-9)


def test_a_class_of_two_clusters_gets_two_components():
    names = np.array(["ends", "middle", "ends"])[TRUTH]
    classifier = MixtureClassifier().fit(pd.DataFrame(X, columns=["a", "b"]), names)
    assert [fit.n_components for fit in classifier.fits_] == [2, 1]
    assert classifier.score(pd.DataFrame(X, columns=["a", "b"]), names) > 0.95
    assert classifier.model_.columns == ("a", "b")


def test_a_column_that_one_class_never_varies_in_does_not_rule_it_out():
    cells = np.c_[X, np.where(TRUTH == 0, 0, rng(0).poisson(1, 600))]
    new = np.array([[*(2 * CENTRES[0] - CENTRES[1]), 0.3]])
    for unit in 1, 1e-6, 1e6:
        assert_array_equal(MixtureClassifier(1).fit(cells * unit, TRUTH).predict(new * unit), [0])
    assert (
        cross_val_score(MixtureClassifier(1, covariance_type="full"), *load_digits(return_X_y=True), cv=2).mean() > 0.85
    )
