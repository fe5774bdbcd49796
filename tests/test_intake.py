"""Data as people hold it."""

import decimal
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import clusters
from numpy.testing import assert_array_equal

import bellmix as bm
from bellmix._request import core_options

WHOLE = np.round(clusters(400, 3, 2)[0] * 100)
NAMES = ["a", "b", "c"]
FRAME = pd.DataFrame(WHOLE, columns=NAMES)


def unaligned(X):
    records = np.zeros(len(X), [("flag", "u1"), ("row", "f8", 3)])
    records["row"] = X
    return records["row"]


CONTAINERS = {
    "list": WHOLE.tolist(),
    "int16": WHOLE.astype("i2"),
    "float32": WHOLE.astype("f4"),
    "long double": WHOLE.astype(np.longdouble),
    "big-endian": WHOLE.astype(">f8"),
    "fortran": np.asfortranarray(WHOLE),
    "strided": np.repeat(WHOLE, 2, axis=1)[:, ::2],
    "reversed": WHOLE[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned(WHOLE),
    "masked": np.ma.array(WHOLE, mask=False),
    "objects": WHOLE.astype(object),
    "decimals": [[decimal.Decimal(cell) for cell in row] for row in WHOLE],
    "records": FRAME.to_records(index=False),
    "mapping": FRAME.to_dict("list"),
    "pandas": FRAME,
    "mixed dtypes": FRAME.astype({"a": "i8", "b": "f4", "c": "Int64"}),
    "polars": pl.DataFrame(WHOLE, schema=NAMES).cast({"a": pl.Int32, "b": pl.Decimal(10, 2)}),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_the_container_changes_no_bit(name):
    expected = bm.fit_mixture(WHOLE, 2)
    assert bm.fit_mixture(CONTAINERS[name], 2).log_likelihood == expected.log_likelihood
    assert_array_equal(expected.model.logpdf(CONTAINERS[name]), expected.model.logpdf(WHOLE))


def test_a_read_only_memory_map_is_read_in_place(tmp_path):
    np.save(tmp_path / "rows.npy", np.tile(WHOLE.astype("f4"), (1000, 1)))
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")[:, ::2]
    tracemalloc.start()
    law = bm.MultivariateNormal.fit(mapped)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000
    assert law.loc == pytest.approx(WHOLE.mean(axis=0)[::2])


@pytest.mark.parametrize("column", [FRAME["a"], FRAME[["a"]], pl.Series(WHOLE[:, 0]), tuple(WHOLE[:, 0])])
def test_one_column_fits_a_univariate_law(column):
    assert bm.Normal.fit(column).loc == pytest.approx(WHOLE[:, 0].mean())


def test_frames_are_matched_by_name():
    model = bm.fit_mixture(FRAME, 2).model
    expected = model.logpdf(WHOLE)
    assert model.columns == model.components[0].columns == ("a", "b", "c")
    assert_array_equal(model.logpdf(FRAME[["c", "a", "b"]].assign(note="text")), expected)
    assert_array_equal(model.logpdf(pl.DataFrame(WHOLE[:, ::-1], schema=NAMES[::-1])), expected)
    assert model.logpdf(FRAME[["c", "a", "b"]].iloc[7]) == model.logpdf(FRAME.iloc[7].to_dict()) == expected[7]
    refit = bm.fit_mixture(FRAME[["c", "a", "b"]], 2, init=model).model
    assert refit.logpdf(FRAME) == pytest.approx(expected, rel=1e-4)
    with pytest.raises(ValueError, match="no column 'b'"):
        model.logpdf(FRAME.rename(columns={"b": "B"}))


def test_numbers_as_labels_are_names_too():
    frame = pd.DataFrame(WHOLE, columns=[2024, 2025, 2026])
    model = bm.MultivariateNormal.fit(frame)
    assert_array_equal(model.logpdf(frame[[2026, 2024, 2025]]), model.logpdf(frame))


def test_labelled_parameters_name_the_columns():
    law = bm.MultivariateNormal(FRAME.mean()[::-1], FRAME.cov())
    assert law.columns == ("a", "b", "c")
    assert_array_equal(law.loc, FRAME.mean())


def test_names_print_as_text():
    fit = bm.fit_mixture(FRAME.rename(columns={"a": "x\n\x1b[2J"}), 1)
    assert "loc[x\\n\\x1b[2J]" in str(fit)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (FRAME.assign(species="iris"), r"column 3 \('species'\).*text"),
        (FRAME.assign(code="1.5"), "'code'.*text"),
        (FRAME.assign(day=pd.Timestamp(0)), "'day'.*dates"),
        (pl.DataFrame({"a": [1.0, 2.0], "who": ["x", "y"]}), "'who'.*text"),
        (pl.DataFrame(WHOLE).lazy(), "collect"),
        (FRAME.set_axis(["a", "b", "a"], axis=1), "more than one column named 'a'"),
        ([[1, 2], [3, "n/a"]], "text at row 1, column 1"),
        ([[1, 2], [3]], "ragged"),
        (WHOLE * 1j, "complex"),
        (np.r_[WHOLE, [[0, -np.inf, 0]]], "infinite value at row 400, column 1"),
        (np.r_[WHOLE, [[0, 1e200, 0]]], "column 1 .* code for a missing value"),
        (WHOLE * 1e-200, "column 0 .* rescale"),
        (np.empty((0, 2)), "no rows"),
        (np.empty((5, 0)), "no columns"),
        (np.zeros((4, 3, 2)), "shape"),
        (3.0, "shape"),
        (WHOLE[:1], "n_components is 2"),
        (np.broadcast_to(0.0, (10**9, 70_000)), "limit is 65536"),
        (np.broadcast_to(0.0, (10**9, 9_000)), "covariance_type 'diag'"),
    ],
)
def test_bad_data_are_named(data, message):
    with pytest.raises((ValueError, TypeError), match=message):
        bm.fit_mixture(data, 2)


def test_too_many_components_are_refused_before_any_row_is_read():
    with pytest.raises(ValueError, match="limit is 4096"):
        bm.fit_mixture(np.broadcast_to(0.0, 10**12), 5000)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: bm.VonMises.fit(x),
        lambda x: bm.fit_mixture(x, 2, family="von_mises"),
        lambda x: bm.select_mixture(x, [1, 2], family="von_mises"),
        lambda x: bm.fit_mixture(x, 1, family="von_mises", init=bm.Mixture([bm.VonMises(1)], [1])),
    ],
)
def test_degrees_are_not_read_as_radians(call):
    with pytest.raises(ValueError, match="period=360"):
        call([350, 355, 5, 12])


def test_held_values_are_matched_by_label():
    turned = FRAME[["c", "a", "b"]]
    law = bm.MultivariateT.fit(FRAME, loc=turned.mean(), shape=turned.cov())
    assert law.loc == pytest.approx(FRAME.mean().to_numpy()) and law.shape == pytest.approx(FRAME.cov().to_numpy())
    fit = bm.fit_mixture(FRAME, 1, fixed={0: {"loc": {"c": 3, "a": 1, "b": 2}}})
    assert fit.model.components[0].loc.tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="labelled, but there is no column 'x'"):
        bm.MultivariateNormal.fit(FRAME, loc={"x": 1, "a": 1, "b": 2})


def test_a_number_that_could_be_a_name_or_an_index():
    frame = pd.DataFrame(WHOLE)
    law = bm.MultivariateNormal.fit(frame[[1, 2]])
    assert_array_equal(law.logpdf(frame), law.logpdf(WHOLE[:, 1:]))
    assert law.marginal("1").columns == ("1",)
    with pytest.raises(ValueError, match="index or a name"):
        law.marginal(1)


def test_held_labels_must_cover_their_columns():
    frame = pd.DataFrame(clusters(200, 2, 2)[0], columns=["a", "b"])
    with pytest.raises(ValueError, match=r"one value for each of the columns \['a', 'b'\]"):
        bm.MultivariateNormal.fit(frame, loc={"b": 7})
    with pytest.raises(ValueError, match="one value for each"):
        bm.fit_mixture(frame, 2, fixed={0: {"loc": {"b": 1}}})
    assert_array_equal(bm.MultivariateNormal.fit(frame.to_numpy(), loc={1: 7, 0: 3}).loc, [3, 7])
    fit = bm.fit_mixture(frame, 2, period={"b": 30}, fixed={0: {"kappa": {"b": 5}}})
    assert fit.model.components[0].marginal("b").kappa == 5


def test_constructors_follow_labels():
    loc, variances = pd.Series({"a": 1.0, "b": 2.0}), pd.Series({"b": 4.0, "a": 9.0})
    law = bm.MultivariateNormal(loc, variances)
    assert (law.marginal("a").loc, law.marginal("a").scale) == (1, 3)
    assert bm.MultivariateNormal(loc, np.eye(2)).columns == ("a", "b")
    assert_array_equal(bm.Product([(["a", "b"], law)]).mean(), [1, 2])
    with pytest.raises(ValueError, match="'a' twice"):
        bm.Product([("a", bm.Normal()), ("a", bm.Normal())])


def test_polars_and_numbered_parameters_follow_labels():
    frame = pl.DataFrame(clusters(200, 2, 2)[0], schema=["a", "b"])
    law = bm.MultivariateNormal.fit(frame, loc=frame.select("b", "a").mean(), cov={"b": [4, 1], "a": [1, 9]})
    assert_array_equal(law.loc, frame.mean().row(0))
    assert_array_equal(law.cov, [[9, 1], [1, 4]])
    numbered = pd.DataFrame(clusters(200, 3, 2)[0], columns=[2, 0, 1])
    assert_array_equal(bm.MultivariateNormal.fit(numbered, loc=numbered.mean().to_dict()).loc, numbered.mean())
    law = bm.MultivariateNormal(numbered.mean(), numbered.var().sort_index())
    assert_array_equal([law.marginal("2").loc, law.var()[law.columns.index("2")]], numbered[2].agg(["mean", "var"]))


def test_a_request_does_not_depend_on_the_order_of_families():
    given = bm.fit_mixture.__kwdefaults__ | {"low": {"a": 0}, "fixed": {0: {"kappa": {"c": 3, "a": 1, "b": 2}}}}
    for families in ["gaussian", "von_mises"], ["von_mises", "gaussian"]:
        options = core_options(given | {"family": families[0]}, NAMES, WHOLE.shape, families)
        assert options["angles"] == {0: {"period": None, "low": 0}}
        assert np.ravel(options["fixed"][0][2]).tolist() == [1, 2, 3]
