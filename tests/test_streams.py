"""Online EM on columns that are constant at first."""

import numpy as np
import pytest
from helpers import FORMS, LINKED_FORMS, clusters, rng
from numpy.testing import assert_allclose
from pytest import approx

from bellmix.sklearn import GaussianMixture, StudentTMixture, VonMisesMixture

pytestmark = pytest.mark.filterwarnings("ignore::bellmix.DegenerateFitWarning")


def streamed(estimator, X, batches=10):
    for batch in np.split(X, batches):
        estimator.partial_fit(batch)
    return estimator


@pytest.mark.parametrize("form", FORMS + LINKED_FORMS)
@pytest.mark.parametrize(("origin", "unit"), [(1.7e9, 100), (0, 1e-9), (0, 1e9), (5, 1e-5)])
@pytest.mark.parametrize("constant", [[1], [0, 1]], ids=["one", "all"])
def test_one_gaussian_is_that_of_all_the_rows(form, origin, unit, constant):
    X = rng(0).normal(size=(2000, 2))
    X[:600, constant] = 0
    X = origin + unit * X
    online, batch = streamed(GaussianMixture(covariance_type=form), X), GaussianMixture(covariance_type=form).fit(X)
    assert_allclose(online.covariances_, batch.covariances_, rtol=1e-6)


def test_a_column_that_stays_constant_keeps_its_stand_in():
    X = np.c_[rng(0).normal(size=2000), np.full(2000, 7.0)]
    assert_allclose(streamed(GaussianMixture(), X).covariances_, GaussianMixture().fit(X).covariances_, atol=1e-12)


@pytest.mark.parametrize("estimator", [GaussianMixture(2), StudentTMixture(2, df=8)], ids=repr)
def test_mixtures_recover_too(estimator):
    X = clusters(20_000, 2, 2, gap=12)[0]
    X[:200, 1] = X[:, 1].mean()
    X[:, 1] = 1.7e9 + 100 * X[:, 1]
    assert streamed(estimator, X, 100).score(X[200:]) == approx(estimator.fit(X).score(X[200:]), abs=0.02)


def test_tight_angles_recover_too():
    X = 100 + rng(0).normal(0, 1e-3, (2000, 1))
    X[:200] = 100
    online, batch = streamed(VonMisesMixture(period=360), X), VonMisesMixture(period=360).fit(X)
    assert online.kappas_ == approx(batch.kappas_, rel=1e-6)
