"""The search finds the best optimum."""

import numpy as np
import pytest
from helpers import FORMS, clusters, purity, real_data, rng
from pytest import approx
from scipy import optimize, stats

import bellmix as bm

SEEDS = range(5)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("name", "columns", "k", "form", "best"),
    [
        ("iris", slice(4), 3, "full", -180.1858),
        ("iris", slice(4), 3, "diag", -306.8605),
        ("crabs", slice(3, 8), 2, "full", -1354.157),
        ("gvhd_pos", slice(4), 8, "full", -208202.61),
    ],
)
def test_best_known_optima(name, columns, k, form, best, seed):
    fit = bm.fit_mixture(real_data(name).iloc[:, columns], k, covariance_type=form, prior=None, random_state=seed)
    assert fit.log_likelihood == approx(best, abs=0.02)


@pytest.mark.parametrize("seed", SEEDS)
def test_long_parallel_clusters(seed):
    labels = np.arange(3).repeat(300)
    X = (rng(0).normal(size=(900, 2)) + np.c_[0 * labels, 8 * labels]) @ [[40, 40], [-1, 1]]
    assert purity(bm.fit_mixture(X, 3, random_state=seed).model.predict(X), labels) > 0.99


@pytest.mark.parametrize("form", FORMS)
def test_every_cell_of_a_grid_gets_a_component(form):
    centres = 7.0 * np.indices((6, 6)).reshape(2, -1).T
    X = np.repeat(centres, 40, axis=0) + rng(0).normal(size=(1440, 2))
    assert len(set(bm.fit_mixture(X, 36, covariance_type=form).model.predict(centres))) == 36


@pytest.mark.parametrize("family", ["gaussian", "t"])
@pytest.mark.parametrize("form", FORMS)
def test_a_rare_cluster_in_large_data(family, form):
    X = np.r_[clusters(200_000, 3, 2)[0], rng(1).normal([9, -14, 20], 0.7, (40, 3))]
    model = bm.fit_mixture(X, 3, family=family, covariance_type=form).model
    rare = model.predict(X) == 2
    assert rare[-40:].all() and rare[:-40].sum() < 5  # heavy tails may claim a few stragglers


def test_a_rare_cluster_of_angles():
    x = np.r_[rng(0).vonmises(0, 40, 100_000), rng(1).vonmises(1, 60, 100_000), rng(2).vonmises(-2.5, 200, 30)]
    assert bm.fit_mixture(x, 3, family="von_mises").model.weights[-1] * len(x) == approx(30, abs=0.5)


def test_many_columns_with_few_rows_for_each_parameter():
    r = rng(0)
    centres = r.normal(0, 0.7, (6, 24))
    X = centres[r.integers(6, size=6000)] + r.normal(size=(6000, 24))
    truth = bm.Mixture([bm.MultivariateNormal(centre, np.eye(24)) for centre in centres], np.full(6, 1 / 6))
    assert bm.fit_mixture(X, 6).log_likelihood > bm.fit_mixture(X, 6, init=truth).log_likelihood - 1


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("far", [300, 1e9])
def test_an_outlier_takes_no_t_component(form, far):
    X, labels, _ = clusters(600, 2, 2, gap=12, df=4)
    fit = bm.fit_mixture(np.r_[X, [[far, -far]]], 2, family="t", covariance_type=form)
    assert purity(fit.model.predict(X), labels) > 0.98


def test_overlapping_components_reach_the_maximum():
    x = np.r_[rng(0).normal(0, 1, 4000), rng(1).normal(1.2, 0.7, 1500)]
    fit = bm.fit_mixture(x, 2)

    def loss(p):
        return -np.log(p[0] * stats.norm.pdf(x, p[1], p[2]) + (1 - p[0]) * stats.norm.pdf(x, p[3], p[4])).sum()

    a, b = fit.model.components
    found = optimize.minimize(loss, [fit.model.weights[0], a.loc, a.scale, b.loc, b.scale], method="Nelder-Mead")
    assert -found.fun < fit.log_likelihood + 1e-8 * len(x)


@pytest.mark.parametrize("accelerate", [True, False])
def test_tol_bounds_the_gain_that_is_left(accelerate):
    x = np.r_[rng(0).normal(0, 1, 4000), rng(1).normal(1.8, 0.7, 1500)]
    options = {"init": bm.Mixture([bm.Normal(-1), bm.Normal(1)], [0.5, 0.5]), "accelerate": accelerate}
    loose, tight = (bm.fit_mixture(x, 2, tol=tol, **options) for tol in (1e-6, 1e-13))
    assert 0 <= tight.log_likelihood - loose.log_likelihood < 1e-6 * len(x)
    assert (tight.n_iter < 60) == accelerate


def test_light_tails_give_infinite_df():
    assert bm.StudentT.fit(rng(0).uniform(size=400)).df == np.inf
    X = np.r_[rng(0).uniform(size=(400, 3)), 20 + rng(1).standard_t(3, (300, 3))]
    assert [c.df for c in bm.fit_mixture(X, 2, family="t").model.components] == [np.inf, approx(3, rel=0.5)]


@pytest.mark.parametrize("df", [0.15, 0.5, 30])
def test_df_is_recovered_across_its_range(df):
    assert bm.StudentT.fit(rng(0).standard_t(df, 100_000)).df == approx(df, rel=0.2 if df > 1 else 0.03)


def test_selection_on_old_faithful():
    selection = bm.select_mixture(
        bm.datasets.old_faithful(), range(1, 10), covariance_type=FORMS, family=["gaussian", "t"]
    )
    best = selection.best
    assert (len(selection.fits), best.family, best.covariance_type) == (108, "gaussian", "tied")
    assert best.bic == approx(2314.296, abs=0.01)
    assert str(selection).splitlines()[1].split() == [
        "gaussian",
        "tied",
        "3",
        "11",
        "-1126.32",
        "2314.30",
        "0.00",
        "best",
    ]


@pytest.mark.parametrize("criterion", ["bic", "aic", "icl"])
def test_selection_takes_the_lowest_sound_criterion(criterion):
    selection = bm.select_mixture(clusters(500, 2, 3, gap=3)[0], [4, 1, 2, 3], criterion=criterion)
    assert [len(fit.model.weights) for fit in selection.fits] == [1, 2, 3, 4] * 8
    assert getattr(selection.best, criterion) == min(getattr(f, criterion) for f in selection.fits if not f.collapsed)


def test_selection_holds_df_for_t_alone():
    selection = bm.select_mixture(clusters(900, 2, 2, gap=9, df=3)[0], [1, 2], family=["gaussian", "t"], df=3)
    assert [c.df for c in selection.best.model.components] == [3, 3]


@pytest.mark.parametrize(("near", "far"), [(70, 30), (14, 6), (6000, 3500)])
def test_one_t_finds_the_heavy_tailed_peak(near, far):
    x = np.r_[rng(0).normal(size=near), rng(1).normal(30, 1, far)]
    peaks = stats.t.fit(x, 0.6, loc=0, scale=1), (np.inf, x.mean(), x.std())
    assert bm.StudentT.fit(x).logpdf(x).sum() > max(stats.t.logpdf(x, *peak).sum() for peak in peaks) - 1e-6
    assert bm.StudentT.fit([0, 0.01, 0.02, 5, 10, 15, 20], df=1, scale=0.1).loc == approx(0.01, abs=0.002)


@pytest.mark.parametrize("seed", range(5))
def test_a_spike_in_a_thin_tail(seed):
    x = np.r_[rng(seed).normal(size=1000), rng(seed).normal(-2, 0.02, 20)]
    assert bm.fit_mixture(x, 2).model.components[1].loc == approx(-2, abs=0.03)


def test_selection_counts_components_without_the_background():
    selection = bm.select_mixture(clusters(300, 1, 2)[0], [1, 2], background=True)
    assert [fit.n_components for fit in selection.fits] == [1, 2] * 2
