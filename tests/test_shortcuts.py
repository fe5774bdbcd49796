"""Work that a fit skips must change no answer: far components, repeated rows, spare columns and most rows."""

import numpy as np
import pytest
from helpers import rng
from numpy.testing import assert_allclose
from pytest import approx
from scipy import special
from sklearn.metrics import adjusted_rand_score

import bellmix as bm


def many_components(k, d, family, form, origin=0.0):
    r = rng([k, d])
    centres = origin + r.normal(0, 9 * k ** (1 / d), (k, d))
    roots = np.eye(d) * r.lognormal(0, 0.4, (k, d, 1)) + (form == "full") * r.normal(0, 0.15, (k, d, d))
    matrices = roots @ roots.mT
    parts = [
        bm.MultivariateT(*pair, 200) if family == "t" else bm.MultivariateNormal(*pair)
        for pair in zip(centres, matrices, strict=True)
    ]
    return bm.Mixture(parts, r.dirichlet(np.ones(k)))


@pytest.mark.filterwarnings("ignore::bellmix.DegenerateFitWarning")
@pytest.mark.parametrize("origin", [0, 1e6])
@pytest.mark.parametrize(
    ("k", "d", "family", "form"),
    [(64, 12, "gaussian", "full"), (400, 2, "gaussian", "full"), (100, 30, "gaussian", "diag"), (64, 12, "t", "full")],
)
def test_a_pass_over_separated_components_equals_the_dense_one(k, d, family, form, origin):
    model = many_components(k, d, family, form, origin)
    X = model.rvs(20_000, random_state=0)
    X[:20] = X[20:40] / 2 + X[40:60] / 2  # rows between clusters, where several matter
    joint = np.log(model.weights) + np.stack([part.logpdf(X) for part in model.components], axis=1)
    assert_allclose(model.logpdf(X), special.logsumexp(joint, axis=1), rtol=1e-10)
    assert (model.predict(X) == joint.argmax(axis=1)).all()

    weights = rng(0).integers(1, 3, len(X))
    shares = special.softmax(joint, axis=1) * weights[:, None]
    options = {"family": family, "covariance_type": form, "tol": 0, "max_iter": 1, "accelerate": False}
    step = bm.fit_mixture(X, k, init=model, sample_weight=weights, **options).model
    assert_allclose(step.weights, shares.sum(0) / weights.sum(), atol=1e-13)
    for index in np.flatnonzero((shares.sum(0) > 1) & (family == "gaussian")):
        assert_allclose(step.components[index].loc, np.average(X, 0, shares[:, index]), rtol=1e-10, atol=1e-10)


def test_rows_with_gaps_among_separated_components():
    model = many_components(64, 12, "gaussian", "full")
    X = model.rvs(20_000, random_state=0)
    X[::500, 1:] = np.nan
    assert_allclose(model.logpdf(X)[::500], model.marginal(0).logpdf(X[::500, 0]), rtol=1e-10)


def wind_with_calms():
    r = rng(0)
    x = np.round(np.degrees(r.vonmises(np.radians([240, 70])[(r.random(5000) < 0.4).astype(int)], 7)), -1) % 360
    return np.where(r.random(5000) < 0.15, 0, x)


@pytest.mark.filterwarnings("ignore::bellmix.DegenerateFitWarning")
@pytest.mark.parametrize("counted", [False, True])
def test_repeated_rows_and_their_counts_show_the_same_spike(counted):
    x = wind_with_calms()
    values, counts = np.unique(x, return_counts=True)
    data, weights = (values, counts) if counted else (x, None)
    fit = bm.fit_mixture(data, 3, sample_weight=weights, family="von_mises", period=360)
    assert [value for *_, value in fit.point_masses] == [0]
    assert [part.loc for part in fit.model.components[:2]] == approx([240, 70], abs=2)
    assert (fit.n_samples, fit.log_likelihood) == (5000, approx(fit.model.logpdf(x).sum(), rel=1e-12))


@pytest.mark.parametrize("kind", ["means", "spreads", "one quiet column"])
def test_wide_clusters_are_found_whether_or_not_the_leading_directions_show_them(kind):
    r = rng(0)
    y = r.integers(2, size=3000)
    X = r.normal(size=(3000, 40))
    if kind == "means":
        X += y[:, None] * r.normal(size=40)
    elif kind == "spreads":
        X *= 1 + 1.5 * y[:, None]
    else:
        X += r.normal(size=(3000, 10)) @ r.normal(size=(10, 40))
        X[:, 0] = r.normal(8 * y)
    assert adjusted_rand_score(y, bm.fit_mixture(X, 2).model.predict(X)) > 0.97


RARE = {"remote": ([30, -20], 1, 30), "near": ([9, 6], 0.3, 50), "inside": ([0.5, 0], 0.01, 160)}


@pytest.mark.parametrize("kind", RARE)
@pytest.mark.parametrize("seed", range(2))
def test_a_cluster_that_the_first_sample_misses_is_fitted_and_selected(kind, seed):
    r, (centre, spread, rows) = rng(seed), RARE[kind]
    common = r.normal(size=(50_000, 2)) * [1, 0.6] + np.array([[0, 0], [6, 1], [2, 7]])[r.choice(3, 50_000)]
    X = r.permutation(np.r_[common, r.normal(centre, spread, (rows, 2))])
    for fit in bm.fit_mixture(X, 4, random_state=seed), bm.select_mixture(X, random_state=seed).best:
        assert fit.n_components == 4 and fit.converged
        assert fit.model.components[3].loc == approx(centre, abs=spread)


@pytest.mark.parametrize("seed", range(4))
def test_selection_finds_a_broad_spike_on_many_rows(seed):
    X = rng(seed).normal(size=(50_000, 2))
    X[:500] = X[:500] * 0.05 + 0.5
    assert bm.select_mixture(X).best.model.weights == approx([0.99, 0.01], abs=0.002)


def test_a_raced_selection_reports_likelihoods_of_all_rows():
    r = rng(0)
    X = r.normal(size=(30_000, 2)) + 5 * r.integers(2, size=(30_000, 1))
    selection = bm.select_mixture(X, range(1, 5), covariance_type=["full", "tied"])
    assert len(selection.fits) == 8
    for fit in selection.fits:
        assert fit.log_likelihood == approx(fit.model.logpdf(X).sum(), rel=1e-10)
    assert selection.best.bic == approx(bm.fit_mixture(X, 2, covariance_type="tied").bic, abs=1e-3)


def test_progress_is_told_of_the_search_and_can_end_it():
    X, records = rng(0).normal(size=(3000, 2)), []
    fit = bm.fit_mixture(X, 5, progress=records.append)
    assert records[0].iteration == 0 and records[-1].iteration == fit.n_iter
    assert records[0].log_likelihood == approx(fit.log_likelihood, rel=0.02)

    def stop(_):
        raise StopIteration

    stopped = bm.fit_mixture(X, 5, progress=stop)
    assert (stopped.stop_reason, stopped.n_iter) == ("callback", 0)
    assert stopped.log_likelihood == approx(stopped.model.logpdf(X).sum())
