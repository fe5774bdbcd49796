"""The factor form and its laws, beside whole matrices and scikit-learn's factor analysis."""

import json
import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from helpers import purity, real_data, rng, run_python
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import stats
from sklearn.decomposition import FactorAnalysis

import bellmix as bm

FACTOR = {"covariance_type": "factor", "rank": 2}


def law(d, rank, seed, df=None, gap=1.5):
    r = rng(seed)
    parts = gap * r.normal(size=d), r.normal(size=(d, rank)), r.uniform(0.2, 2, d)
    return bm.FactorT(*parts, df) if df else bm.FactorNormal(*parts)


def whole(own):
    matrix = own.loadings @ own.loadings.T + np.diag(own.noise)
    return bm.MultivariateT(own.loc, matrix, own.df) if hasattr(own, "df") else bm.MultivariateNormal(own.loc, matrix)


def draws(n, d, df=None, gaps=0.0):
    truth = bm.Mixture([law(d, 2, seed, df) for seed in range(3)], [0.5, 0.3, 0.2])
    X, labels = truth.rvs(n, 0, return_labels=True)
    return np.where(rng(1).random(X.shape) < gaps, np.nan, X), labels, truth


@pytest.mark.parametrize("df", [None, 4])
@pytest.mark.parametrize("d", [5, 70])
def test_a_law_answers_as_its_whole_matrix_does(df, d):
    own = law(d, 3, 0, df)
    same = whole(own)
    X = same.rvs(200, 1)
    peer = stats.multivariate_t(own.loc, own.shape, df) if df else stats.multivariate_normal(own.loc, own.cov)
    assert_allclose(own.logpdf(X), peer.logpdf(X), rtol=1e-11)
    X[rng(2).random(X.shape) < np.linspace(-0.3, 1, 200)[:, None]] = np.nan
    for method in "logpdf", "impute", "squared_mahalanobis", "outlier_pvalue":
        assert_allclose(getattr(own, method)(X), getattr(same, method)(X), rtol=1e-9, atol=1e-12, err_msg=method)
    for method in "mean", "var", "std", "covariance", "mode", "entropy":
        assert_allclose(getattr(own, method)(), getattr(same, method)(), rtol=1e-11, err_msg=method)
    assert_allclose(own.precision, same.precision, atol=1e-11)
    for ask in (
        lambda of: of.marginal([3, 1]).logpdf([0.5, 1]),
        lambda of: of.marginal(2).cdf(1),
        lambda of: of.conditional({0: 1, 3: -2}).logpdf(np.ones(d - 2)),
        lambda of: of.project(np.arange(d)).ppf(0.1),
    ):
        assert ask(own) == approx(ask(same), rel=1e-10)


def test_draws_have_the_covariance():
    own = law(6, 2, 0)
    assert_allclose(np.cov(own.rvs(200_000, 0).T), own.cov, atol=0.05)


def test_little_noise_and_far_rows_lose_no_digits():
    own = bm.FactorNormal([1e9, 0], [[1.0], [1.0]], [1e-12, 1e-12])
    # The sum and the difference of the columns are independent.
    expected = stats.norm(0, np.sqrt(2 + 1e-12)).logpdf(np.sqrt(2)) + stats.norm(0, 1e-6).logpdf(0)
    assert own.logpdf([1e9 + 1, 1]) == approx(expected, abs=1e-6)
    heavy = law(4, 2, 0, df=3)
    assert heavy.logpdf([1e200, 0, 0, 0]) == approx(whole(heavy).logpdf([1e200, 0, 0, 0]))


@pytest.mark.parametrize(
    ("loadings", "noise", "message"),
    [
        ([1, 2], [1, 1], "loadings must be a matrix"),
        ([[1], [np.nan]], [1, 1], "loadings must be finite"),
        ([[1], [2]], [1, 0], "noise must be positive"),
        ([[1], [2]], [1], "noise must have 2"),
    ],
)
def test_bad_parameters_are_named(loadings, noise, message):
    with pytest.raises(ValueError, match=message):
        bm.FactorNormal([0, 0], loadings, noise)


def test_labelled_parameters_are_matched():
    loc, noise = pd.Series({"a": 1.0, "b": 2.0}), pd.Series({"b": 4.0, "a": 3.0})
    own = bm.FactorNormal(loc, pd.DataFrame({"f": {"b": 6.0, "a": 5.0}}), noise)
    assert (own.columns, list(own.noise), list(own.loadings.flat)) == (("a", "b"), [3, 4], [5, 6])


def test_one_law_is_factor_analysis():
    X = law(12, 3, 0).rvs(800, 0)
    peer = FactorAnalysis(3, tol=1e-10, svd_method="lapack", max_iter=5000).fit(X)
    own = bm.FactorNormal.fit(X, rank=3)
    assert own.logpdf(X).mean() == approx(peer.score(X), abs=1e-8)
    assert_allclose(own.noise, peer.noise_variance_, rtol=1e-3)


@pytest.mark.parametrize(("df", "gaps"), [(None, 0), (None, 0.1), (5, 0), (5, 0.1)])
def test_a_fit_recovers_the_mixture(df, gaps):
    X, labels, truth = draws(1500, 30, df, gaps)
    fit = bm.fit_mixture(X, 3, family="t" if df else "gaussian", **FACTOR)
    assert fit.converged and not fit.shrunk and fit.rank == 2
    assert fit.n_parameters == 2 + 3 * (30 + 30 + 59 + bool(df))
    assert purity(fit.model.predict(X), labels) > 0.99
    assert fit.log_likelihood == approx(fit.model.logpdf(X).sum())
    # Twice the gain over the truth is chi-square.
    assert 2 * (fit.log_likelihood - truth.logpdf(X).sum()) == approx(fit.n_parameters, rel=0.25)


def test_more_columns_than_rows():
    X, labels, _ = draws(90, 400)
    fit = bm.fit_mixture(X, 3, **FACTOR)
    assert purity(fit.model.predict(X), labels) == 1
    assert fit.shrunk and not fit.collapsed


def test_weights_dask_units_and_init():
    X, _, _ = draws(600, 10, gaps=0.03)
    counts, units = rng(0).integers(1, 4, 600), 10.0 ** np.arange(-5, 5)
    fit = bm.fit_mixture(X, 3, sample_weight=counts, **FACTOR)
    same = approx(fit.log_likelihood, abs=1e-2)
    assert bm.fit_mixture(np.repeat(X, counts, axis=0), 3, **FACTOR).log_likelihood == same
    assert bm.fit_mixture(da.from_array(X, (250, 10)), 3, sample_weight=counts, **FACTOR).log_likelihood == same
    assert bm.fit_mixture(X, 3, sample_weight=counts, init=fit.model, **FACTOR).initial_log_likelihood == same
    moved = bm.fit_mixture((X + 1e4) * units, 3, sample_weight=counts, **FACTOR)
    assert moved.log_likelihood + counts @ ~np.isnan(X) @ np.log(units) == same


def test_wine_is_fitted_as_well_as_by_pgmm():
    fit = bm.fit_mixture(stats.zscore(real_data("wine27").iloc[:, 1:], ddof=1), 3, prior=None, **FACTOR)
    assert fit.converged and fit.log_likelihood > -5084.97


def test_selection_finds_the_rank_and_the_count():
    best = bm.select_mixture(draws(900, 15)[0], range(1, 5), rank=[1, 2, 3]).best
    assert (best.n_components, best.rank) == (3, 2)
    assert "rank 2 factor covariance" in repr(best)


def test_repeated_and_constant_columns_are_named():
    X, labels, truth = draws(600, 10)
    with pytest.warns(bm.DegenerateFitWarning, match="columns 0, 10, 11"):
        fit = bm.fit_mixture(np.c_[X, 2 * X[:, 0], np.ones(600)], 3, covariance_type="factor", rank=3)
    assert purity(fit.model.marginal(range(10)).predict(X), labels) > purity(truth.predict(X), labels) - 0.02


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariance_type": "factor"}, "needs rank"),
        ({"rank": 2}, "rank is for covariance_type 'factor'"),
        (FACTOR | {"rank": 0}, "at least 1"),
        (FACTOR | {"rank": 10}, "under the number of columns"),
        (FACTOR | {"fixed": {0: {"noise": 1}}}, "cannot hold noise"),
        (FACTOR | {"init": bm.Mixture([law(10, 3, 0)] * 2, [0.5, 0.5])}, "have 3 columns"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        bm.fit_mixture(draws(100, 10)[0], 2, **options)


def test_loadings_need_version_2_and_come_back_whole(tmp_path):
    X, _, truth = draws(50, 8, df=6)
    for model, version in (truth, 2), (whole(truth.components[0]), 1):
        model.save(tmp_path / "model.json")
        assert json.loads((tmp_path / "model.json").read_text())["version"] == version
        for copy in bm.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
            assert_array_equal(copy.logpdf(X), model.logpdf(X))


def test_no_square_array_is_made(tmp_path):
    # One would take 3.2 GB.
    peak = run_python(f"""
        import resource, numpy as np, bellmix as bm
        r = np.random.default_rng(0)
        X = r.normal(size=(80, 1)) * r.normal(size=20_000) + r.normal(size=(80, 20_000))
        fit = bm.fit_mixture(X, 1, covariance_type="factor", rank=1)
        X[0, 0] = np.nan
        repr(fit), fit.model.impute(X), fit.model.rvs(2), fit.model.std(), fit.model.conditional({{0: 1.0}})
        fit.model.save({str(tmp_path / "wide.json")!r})
        bm.load({str(tmp_path / "wide.json")!r}).logpdf(X)
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    """)
    assert int(peak) < 2e6
