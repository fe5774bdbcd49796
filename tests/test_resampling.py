"""The bootstrap."""

import numpy as np
import pytest
from helpers import clusters, rng
from pytest import approx

import bellmix as bm


def test_a_weighted_fit_is_not_resampled_without_its_weights():
    x, labels, _ = clusters(600, 1, 2, gap=8)
    weights = np.where(labels == 0, 9.5, 1)
    fit = bm.fit_mixture(x, 2, sample_weight=weights)
    for weighted in fit, bm.select_mixture(x, [2], sample_weight=weights).best:
        with pytest.raises(ValueError, match="sample_weight"):
            weighted.bootstrap(x)
    shares = [model.weights[0] for model in fit.bootstrap(x, 50, sample_weight=weights)]
    assert np.mean(shares) == approx(weights[labels == 0].sum() / weights.sum(), abs=0.005)


@pytest.mark.filterwarnings("ignore::bellmix.DegenerateFitWarning")
def test_a_resample_that_cannot_be_fitted_is_drawn_again():
    X = rng(0).normal(size=(100, 2))
    X[2:, 1] = np.nan
    means = np.array([model.mean() for model in bm.fit_mixture(X, 1, covariance_type="diag").bootstrap(X, 400)])
    assert means[:, 0].std() == approx(X[:, 0].std() / 10, rel=0.12)
    assert means[:, 1].mean() == approx(np.nanmean(X[:, 1]), abs=0.05)
    flag = np.c_[X[:, 0], np.arange(100) < 1]
    assert len(bm.fit_mixture(flag, 1, background=True).bootstrap(flag, 20)) == 20


@pytest.mark.filterwarnings("ignore::bellmix.DegenerateFitWarning")
def test_errors_say_whether_the_data_or_the_resamples_are_at_fault():
    X = np.where(np.eye(40) > 0, 1.0, np.nan)
    fit = bm.fit_mixture(X, 1, covariance_type="diag")
    with pytest.raises(ValueError, match="too sparse to resample"):
        fit.bootstrap(X, 2)
    with pytest.raises(ValueError, match=r"^column 0 of X has only missing"):
        fit.bootstrap(X[1:], 2)
