"""fit_mixtures, and Mixture.sorted."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from helpers import rng
from numpy.testing import assert_allclose
from pytest import approx

import bellmix as bm

R = rng(0)
FRAME = pd.DataFrame({"site": R.choice(list("cab"), 900), "x": R.normal(6 * (R.random(900) < 0.4)), "y": R.random(900)})
X = FRAME[["x", "y"]].to_numpy()


@pytest.mark.parametrize("options", [{}, {"family": "t", "covariance_type": "diag", "random_state": 3}])
def test_each_group_gets_the_bits_of_its_own_fit(options):
    weights = rng(1).integers(1, 4, 900)
    fits = bm.fit_mixtures(FRAME, 2, groups="site", sample_weight=weights, **options)
    assert list(fits) == ["a", "b", "c"] and not fits.errors
    for key, fit in fits.items():
        own = FRAME.site == key
        alone = bm.fit_mixture(FRAME.loc[own, ["x", "y"]], 2, sample_weight=weights[own], **options)
        assert (fit.log_likelihood, fit.model.columns) == (alone.log_likelihood, alone.model.columns)


@pytest.mark.parametrize("hold", [list, np.array, pd.Series, pd.Categorical, lambda keys: np.array(keys, dtype=object)])
def test_keys_in_any_container(hold):
    fits = bm.fit_mixtures(X, 2, groups=hold(FRAME.site.tolist()))
    assert fits["b"].log_likelihood == bm.fit_mixture(X[FRAME.site == "b"], 2).log_likelihood


def test_large_keys_beside_a_missing_one_stay_apart():
    fits = bm.fit_mixtures(X, 2, groups=pd.array([2**60, 2**60 + 1] * 449 + [None] * 2, dtype="Int64"))
    assert list(fits) == [2**60, 2**60 + 1]


def test_a_lazy_frame():
    fits = bm.fit_mixtures(dd.from_pandas(FRAME, npartitions=3), 2, groups="site")
    assert fits["b"].log_likelihood == bm.fit_mixture(X[FRAME.site == "b"], 2).log_likelihood


def test_a_bad_group_costs_no_other_its_fit():
    keys = np.r_[np.repeat([1.0, 2.0], 400), [3.0], [np.nan] * 99]
    rows = X.copy()
    rows[405, 1] = np.inf
    fits = bm.fit_mixtures(rows, 2, groups=keys)
    assert list(fits) == [1] and 2 not in fits and set(fits.errors) == {2, 3, None}
    assert "infinite value at row 5" in fits.errors[2] and "99" in fits.errors[None]
    with pytest.raises(KeyError, match="usable rows"):
        fits[3]
    again = pickle.loads(pickle.dumps(fits))
    assert (again.errors, again[1].bic) == (fits.errors, fits[1].bic)


def test_trouble_is_reported_once_with_its_groups():
    rows = np.r_[X[:300], np.c_[X[300:, 0], np.ones(600)]]
    with pytest.warns(bm.DegenerateFitWarning, match="1.*2") as caught:
        bm.fit_mixtures(rows, 2, groups=np.arange(900) // 300)
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (FRAME, {"groups": "place"}, "names the column 'place'"),
        (X, {"groups": [None] * 900}, "only missing keys"),
        (X, {"groups": [1, 2]}, "one key for each of the 900 rows"),
        (X, {"groups": np.zeros((900, 2))}, "shape"),
        (FRAME[["x"]], {"groups": FRAME.site[::-1]}, "order"),
        (FRAME, {"groups": "site", "family": "studnet"}, "studnet"),
    ],
)
def test_a_bad_request_is_refused_whole(data, options, message):
    with pytest.raises(ValueError, match=message):
        bm.fit_mixtures(data, 2, **options)


def test_sorted_keeps_the_density():
    parts = [bm.MultivariateNormal(pd.Series({"a": a, "b": -a}), np.eye(2)) for a in (2.0, -1.0, 0.0)]
    model = bm.Mixture(parts, [0.5, 0.3, 0.2])
    assert model.sorted().weights == approx([0.3, 0.2, 0.5])
    assert model.sorted("b").weights == approx([0.5, 0.2, 0.3])
    assert_allclose(model.sorted(1).logpdf(X), model.logpdf(X), rtol=1e-14)
    with pytest.raises(ValueError, match="c"):
        model.sorted("c")


def test_sorted_leaves_a_background_last():
    model = bm.fit_mixture(np.r_[X[:, 0] + 50, rng(2).uniform(-100, 60, 60)], 2, background=True).model.sorted()
    assert [part.loc for part in model.components[:2]] == approx([50, 56], abs=0.3)
