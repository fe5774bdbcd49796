"""Held values, starts and options mean what they say, or are refused."""

import numpy as np
import pytest
from helpers import FORMS, clusters, rng
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import bellmix as bm

X = clusters(300, 4, 2)[0]


@pytest.mark.parametrize(
    ("name", "shape"), [("cov", (2, 2)), ("cov", (2, 8)), ("cov", (16,)), ("cov", (1, 4, 4)), ("loc", (2, 2))]
)
def test_a_held_value_of_the_wrong_shape_is_refused(name, shape):
    value = np.eye(4).reshape(shape) if np.prod(shape) == 16 else np.eye(2) + 0.5
    with pytest.raises(ValueError, match=f"held {name} must be"):
        bm.MultivariateNormal.fit(X, **{name: value})
    with pytest.raises(ValueError, match=f"held {name} must be"):
        bm.fit_mixture(X, 2, fixed={0: {name: value}})


@pytest.mark.parametrize("held", [2, [2] * 4, [[2] * 4], 2 * np.eye(4)], ids=["number", "diagonal", "row", "matrix"])
def test_a_held_matrix_in_each_of_its_shapes(held):
    assert_allclose(bm.MultivariateNormal.fit(X, cov=held).cov, 2 * np.eye(4))
    assert_allclose(bm.fit_mixture(X, 2, fixed={1: {"cov": held}}).model.components[1].cov, 2 * np.eye(4))


@pytest.mark.parametrize("form", FORMS[3:])
def test_a_tied_start_is_the_pooled_matrix(form):
    weights, matrices = [0.25, 0.75], [np.diag([1e-4, 1, 2, 3]), 4 * np.eye(4) + 1]
    pooled = np.average(matrices, axis=0, weights=weights)
    pooled = {"tied": pooled, "tied_diag": np.diag(pooled.diagonal())}.get(form, pooled.trace() / 4 * np.eye(4))
    init = bm.Mixture([bm.MultivariateNormal(X[k], matrices[k]) for k in range(2)], weights)
    density = sum(weights[k] * stats.multivariate_normal(X[k], pooled).pdf(X) for k in range(2))
    assert bm.fit_mixture(X, 2, covariance_type=form, init=init).initial_log_likelihood == approx(np.log(density).sum())


def test_a_tied_df_starts_from_the_pooled_one():
    init = bm.Mixture([bm.StudentT(2, 0), bm.StudentT(np.inf, 5)], [0.25, 0.75])
    start = bm.fit_mixture(X[:, 0], 2, family="t", df="tied", init=init, max_iter=0, tol=0).model
    assert [component.df for component in start.components] == approx([8, 8])


@pytest.mark.parametrize(
    ("option", "taker"),
    [
        ({"reg_covar": 0.01}, "gaussian"),
        ({"covariance_type": "tied"}, "gaussian"),
        ({"df": 5}, "t"),
        ({"fixed": {0: {"df": 5}}}, "t"),
        ({"fixed": {0: {"kappa": 5}}}, "von_mises"),
        ({"period": 7}, "von_mises"),
        ({"low": -1}, "von_mises"),
    ],
    ids=str,
)
@pytest.mark.parametrize("order", [1, -1])
def test_selection_gives_each_family_the_options_that_it_takes(option, taker, order):
    x = np.repeat([1, 4], 100) + 0.3 * rng(0).standard_t(4, 200)
    families = ["gaussian", "t", "von_mises"][::order]
    for fit in bm.select_mixture(x, [2], family=families, **{"covariance_type": "full"} | option).fits:
        takes = fit.family == taker or (taker, fit.family) == ("gaussian", "t")
        assert fit.bic == approx(bm.fit_mixture(x, 2, family=fit.family, **option if takes else {}).bic, abs=1e-3)
        assert fit.bootstrap(x, 1)[0].logpdf(x).sum() == approx(fit.log_likelihood, abs=15)


def test_an_option_that_no_family_takes_is_refused():
    with pytest.raises(ValueError, match="df is for family 't'"):
        bm.select_mixture(X[:, 0] / 9, [1], family=["gaussian", "von_mises"], df=4)


def test_a_callback_can_stop_a_fit_and_keep_it():
    def stop(progress):
        if progress.iteration == 2:
            raise StopIteration

    init = bm.Mixture([bm.Normal(0, 3), bm.Normal(1, 3)], [0.5, 0.5])
    stopped, cut = (
        bm.fit_mixture(X[:, 0], 2, init=init, **how) for how in ({"progress": stop}, {"tol": 0, "max_iter": 2})
    )
    assert (stopped.stop_reason, stopped.converged, cut.stop_reason) == ("callback", False, "max_iter")
    assert stopped.history.tolist() == cut.history.tolist() and "stopped after 2" in str(stopped)


def test_a_numerical_failure_has_its_own_error():
    with pytest.raises(bm.NumericalError, match="range of float64"):
        bm.fit_mixture(X[:, 0], 1, init=bm.Mixture([bm.Normal(1e155, 1e155)], [1]))


def test_a_held_matrix_does_not_stop_the_simpler_forms_on_many_columns():
    wide, held = clusters(400, 8, 2)[0], np.eye(8) + 0.1
    assert_allclose(bm.fit_mixture(wide, 2, fixed={0: {"cov": held}}).model.components[0].cov, held)
