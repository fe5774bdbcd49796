"""What a fitted model can answer."""

import pickle

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from helpers import clusters, rng
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import stats

import bellmix as bm

SHAPE = np.array([[2, 0.6, -0.3], [0.6, 1, 0.2], [-0.3, 0.2, 1.5]])
GAUSSIAN, STUDENT = bm.MultivariateNormal([1, 2, 3], SHAPE), bm.MultivariateT([0, 1, 2], SHAPE, 5)
BOX = bm.Uniform(low=[-9, -8, -7], high=[9, 8, 7])


def with_angle(loc, direction):
    return bm.Product(
        [((2, 0), bm.MultivariateT([loc, 0], SHAPE[:2, :2], 4)), (1, bm.VonMises(2, direction, period=16))]
    )


LAWS = [
    GAUSSIAN,
    STUDENT,
    bm.MultivariateT([0, 1, 2], [1, 2, 3], 3),
    BOX,
    bm.Mixture([GAUSSIAN, STUDENT, BOX], [0.5, 0.4, 0.1]),
    bm.Product([(1, bm.Mixture([bm.Normal(), bm.Normal(3)], [0.5, 0.5])), ((0, 2), STUDENT.marginal([0, 1]))]),
    bm.Mixture([with_angle(0, 15), with_angle(2, -5), BOX], [0.5, 0.3, 0.2]),
]
each_law = pytest.mark.parametrize("law", LAWS, ids=lambda law: repr(law)[:40])
ROW = np.array([0.4, 1.3, 2.2])


@each_law
@pytest.mark.parametrize("given", [[1], [2, 0], [0, 1]])
def test_joint_is_marginal_times_conditional(law, given):
    rest = [j for j in range(3) if j not in given]
    seen = law.marginal(given).logpdf(ROW[given].squeeze())
    conditional = law.conditional({j: ROW[j] for j in given})
    assert law.logpdf(ROW) == approx(seen + conditional.logpdf(ROW[rest].squeeze()), rel=1e-12)
    gappy = np.where(np.isin(range(3), given), ROW, np.nan)
    assert law.logpdf(gappy) == approx(seen, rel=1e-12)
    assert_allclose(law.impute(gappy)[rest], conditional.mean(), atol=1e-12)


@each_law
def test_marginals_and_moments_match_draws(law):
    X = law.rvs(50_000, random_state=0)
    for j in range(3):
        assert stats.kstest(X[:, j], law.marginal(j).cdf).pvalue > 1e-3
    assert_allclose(law.marginal([2, 0]).covariance(), np.cov(X[:, [2, 0]].T), atol=0.1 * law.var().max())
    assert_array_equal(pickle.loads(pickle.dumps(law)).logpdf(X[:9]), law.logpdf(X[:9]))


def test_an_interval_is_a_univariate_law():
    law, reference = bm.Uniform(low=2, high=6), stats.uniform(2, 4)
    x = np.array([1, 2, 3.5, 6, 7])
    assert_allclose([law.pdf(x), law.cdf(x), law.sf(x)], [reference.pdf(x), reference.cdf(x), reference.sf(x)])
    assert_allclose(
        [law.ppf(0.3), law.isf(0.3), law.tail_mean(0.5), law.var(), law.entropy()], [3.2, 4.8, 3, 4 / 3, np.log(4)]
    )
    with pytest.raises(ValueError, match="must span their period"):
        bm.Mixture([bm.VonMises(1), law], [0.5, 0.5])


@pytest.mark.parametrize("law", [GAUSSIAN, STUDENT, bm.Mixture([GAUSSIAN, STUDENT], [0.3, 0.7])], ids=type)
def test_a_projection_is_the_law_of_the_inner_product(law):
    a = np.array([0.5, -2, 1])
    assert stats.kstest(law.rvs(50_000, random_state=0) @ a, law.project(a).cdf).pvalue > 1e-3
    assert law.project({1: -1}).cdf(0.3) == approx(law.marginal(1).sf(-0.3))


@pytest.mark.parametrize("law", [GAUSSIAN, STUDENT], ids=type)
def test_distances_and_p_values(law):
    X = law.rvs(20_000, random_state=0)
    assert_allclose(law.squared_mahalanobis(X), np.einsum("ni,ij,nj->n", X - law.loc, law.precision, X - law.loc))
    X[::3, 0] = np.nan
    assert_allclose(law.squared_mahalanobis(X[::3]), law.marginal([1, 2]).squared_mahalanobis(X[::3, 1:]))
    assert stats.kstest(law.outlier_pvalue(X), "uniform").pvalue > 1e-3
    assert_array_equal(law.outlier_pvalue([[np.nan] * 3, [np.inf, 0, 0]]), [np.nan, 0])


def test_a_p_value_is_that_of_the_likeliest_component():
    model = bm.Mixture([GAUSSIAN, STUDENT, BOX], [0.5, 0.4, 0.1])
    rows = np.array([GAUSSIAN.loc + 1, [-8, 7, -6]])
    assert_allclose(model.outlier_pvalue(rows), [GAUSSIAN.outlier_pvalue(rows[0]), STUDENT.outlier_pvalue(rows[1])])


def test_names_survive_and_indices_start_again():
    frame = pd.DataFrame(clusters(300, 3, 2)[0], columns=list("abc"))
    model = bm.fit_mixture(frame, 2).model
    rest = model.conditional({"a": 1})
    assert (rest.columns, rest.marginal(0).columns, model.marginal(["c", 0]).columns) == (
        ("b", "c"),
        ("b",),
        ("c", "a"),
    )
    assert_array_equal(model.marginal("b").logpdf(frame), model.marginal(1).logpdf(frame["b"]))
    assert model.project(pd.Series({"c": 2, "a": 1})).mean() == approx(model.project([1, 0, 2]).mean())
    assert bm.Product([("x", bm.Normal()), (["y", "z"], STUDENT.marginal([0, 1]))]).columns == ("x", "y", "z")


@pytest.mark.parametrize("counts", [None, np.full(400, 4), np.full(400, 0.3)], ids=["plain", "counts", "weights"])
def test_the_bootstrap_gives_standard_errors(counts):
    X = clusters(400, 2, 2, gap=12)[0]
    fit = bm.fit_mixture(X, 2, sample_weight=counts, covariance_type="diag", fixed={0: {"weight": 0.5}})
    models = fit.bootstrap(X, 300, sample_weight=counts)
    locs = np.array([model.components[0].loc for model in models])
    assert_allclose(locs.mean(axis=0), fit.model.components[0].loc, atol=0.02)
    assert_allclose(locs.std(axis=0), np.sqrt(2 / fit.n_samples), rtol=0.25)
    assert all(model.weights[0] == 0.5 and model.components[1].cov[0, 1] == 0 for model in models)
    assert repr(pickle.loads(pickle.dumps(fit)).bootstrap(X, 2, sample_weight=counts)) == repr(models[:2])


def test_the_bootstrap_keeps_angles_and_the_background():
    x = np.r_[rng(0).normal(350, 9, 300), rng(1).uniform(0, 360, 100)] % 360
    models = bm.fit_mixture(x, 1, family="von_mises", period=360, background=True).bootstrap(x, 20)
    assert all(model.period == 360 and 0.1 < model.weights[1] < 0.4 for model in models)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GAUSSIAN.marginal([0, 0]), "named twice"),
        (lambda: GAUSSIAN.marginal([3]), "no column 3"),
        (lambda: GAUSSIAN.marginal([]), "at least one"),
        (lambda: GAUSSIAN.conditional({0: 1, 1: 1, 2: 1}), "every column"),
        (lambda: GAUSSIAN.conditional({0: np.nan}), "must be finite"),
        (lambda: GAUSSIAN.project([0, 0, 0]), "all zero"),
        (lambda: GAUSSIAN.project([1, 2]), "a has 2 entries"),
        (lambda: LAWS[-1].project([1, 1, 1]), "needs Gaussian or t"),
        (lambda: LAWS[-1].covariance(), "angles have no covariance"),
        (lambda: LAWS[-1].cdf(ROW), "multivariate"),
        (lambda: bm.Mixture([BOX], [1]).conditional({0: 99}), "zero density"),
        (lambda: bm.Product([(0, bm.Normal()), (2, bm.Normal())]), "each column from 0 to 1 once"),
        (lambda: bm.Product([(0, GAUSSIAN)]), "names 1 columns"),
        (lambda: bm.Product([bm.Normal()]), "pairs"),
        (lambda: bm.Uniform(low=1, high=1), "high must lie"),
    ],
)
def test_bad_questions_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("df", [0.05, 1, 4.5, 300, 1e9, np.inf])
@pytest.mark.parametrize("d", [1, 2, 3, 8, 101, 1600])
def test_p_values_match_mpmath(d, df):
    def exact(root):
        h = mp.mpf(root) ** 2 / 2
        if np.isinf(df):
            return mp.gammainc(d / 2, h, regularized=True)
        return mp.betainc(df / 2, d / 2, 0, df / (df + 2 * h), regularized=True)

    roots = np.sqrt([0, 1e-20, 0.3, d, 3 * d, 500, 1320, 1350] + [1e30, 1e300] * (df < 1e3))
    found = bm.MultivariateT(df=df, loc=np.zeros(d), shape=np.eye(d)).outlier_pvalue(np.outer(roots, np.eye(d)[0]))
    with mp.workdps(1500 if 1e12 < d * df < np.inf else 60):  # mpmath's series then cancels over thousands of digits
        assert_allclose(found, [float(exact(root)) for root in roots], rtol=1e-12)
