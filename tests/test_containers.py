"""Missing cells, labels, dates and units mean the same in every container."""

import datetime
import decimal
from collections import deque, namedtuple

import astropy.units as u
import dask.array as da
import numpy as np
import pandas as pd
import pint
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import unyt
import xarray as xr
from astropy.table import Column, MaskedColumn, QTable, Table
from astropy.time import Time
from astropy.utils.masked import Masked
from helpers import clusters
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bellmix as bm
from bellmix._data import read

CELLS = [1, None, 0]
GAPPY = np.array([1, np.nan, 0])
MASKED = np.ma.masked_equal([1, -999, 0], -999)
FRAME = pd.DataFrame(clusters(60, 2, 2)[0] * [1, 100], columns=["a", "b"])
TURNED = FRAME[["b", "a"]]
LAW = bm.MultivariateNormal.fit(FRAME)
PINT = pint.UnitRegistry()


def cases(name, **values):
    return pytest.mark.parametrize(name, values.values(), ids=list(values))


CODED = pa.array(CELLS).dictionary_encode()
ARROW = {
    "dictionary": CODED,
    "null_in_dictionary": pa.array(CELLS).dictionary_encode(null_encoding="encode"),
    "chunked": pa.chunked_array([CODED[:2], pa.array([0]).dictionary_encode()]),
    "run_end": pc.run_end_encode(pa.array([5, *CELLS]))[1:],
    "decimal": pa.array([decimal.Decimal(1), None, decimal.Decimal(0)]),
    "flags": pa.array([True, None, False]),
}
COLUMNS = {
    **ARROW,
    **{f"pandas_{name}": pd.Series(pd.arrays.ArrowExtensionArray(ARROW[name])) for name in ("dictionary", "decimal")},
    **{f"pandas_{kind}": pd.Series(CELLS, dtype=kind) for kind in ("category", "Int8", "boolean", "Sparse", "O")},
    "nullable_categories": pd.Series(CELLS, dtype="Int64").astype("category"),
    "sparse_integers": pd.Series(pd.arrays.SparseArray(GAPPY, dtype=pd.SparseDtype(int, np.nan))),
    "index": pd.Index(CODED, dtype=pd.ArrowDtype(CODED.type)),
    **{f"polars_{kind}": pl.Series(CELLS).cast(kind) for kind in (pl.Int128, pl.Boolean, pl.Decimal(9, 2))},
    "masked": MASKED,
    "masked_objects": np.ma.array([1, "n/a", 0], object, mask=MASKED.mask),
    "masked_constant": list(MASKED),
    "deque": deque(MASKED),
    "arrow_scalars": list(CODED),
    "masked_dask": da.from_array(MASKED, 2, asarray=False),
    "astropy": Masked(MASKED),
    "astropy_scalars": list(Masked(MASKED)),
    "astropy_column": MaskedColumn(MASKED),
}


@cases("column", **COLUMNS)
def test_a_missing_cell_stays_missing(column):
    assert_array_equal(bm.Normal().cdf(column), bm.Normal().cdf(GAPPY))
    assert_array_equal(read({"a": column})[0], GAPPY[:, None])
    assert bm.Normal.fit(column).loc == approx(0.5)


RECORDS = np.ma.array([(1, 1), (9, 9), (0, 0)], [("a", int), ("b", int)], mask=[(0, 0), (1, 1), (0, 0)])
PAIRS = [[1, 1], None, [0, 0]]
STRUCTS = [{"a": 1, "b": 1}, None, {"a": 0, "b": 0}]


@cases(
    "table",
    masked_rows=list(np.ma.column_stack([MASKED, MASKED])),
    astropy_rows=tuple(Masked(np.ma.column_stack([MASKED, MASKED]))),
    masked_records=RECORDS,
    listed_records=list(RECORDS),
    astropy_records=Masked(RECORDS),
    astropy_table=Table(RECORDS),
    astropy_table_rows=list(Table(RECORDS)),
    arrow=pa.table({"a": CODED, "b": ARROW["run_end"]}),
    arrow_fixed_lists=pa.array([[7, 7], *PAIRS], pa.list_(pa.int64(), 2))[1:],
    arrow_coded_lists=pa.FixedSizeListArray.from_arrays(pa.array([1, 1, None, None, 0, 0]).dictionary_encode(), 2),
    arrow_lists=pa.array(PAIRS),
    arrow_structs=pa.array(STRUCTS),
    polars_arrays=pl.Series(PAIRS, dtype=pl.Array(pl.Int64, 2)),
    polars_lists=pl.Series(PAIRS),
    polars_structs=pl.Series(STRUCTS),
    absent_keys=[STRUCTS[0], {}, STRUCTS[2]],
)
def test_a_missing_row_stays_missing(table):
    assert_array_equal(read(table)[0], np.c_[GAPPY, GAPPY])


def test_a_masked_argument_is_missing():
    with pytest.raises(ValueError, match="finite, but is nan"):
        LAW.conditional({"a": np.ma.masked})


def test_a_column_of_lists_is_a_table():
    rows = FRAME.to_numpy()
    assert_array_equal(LAW.logpdf(pd.Series(list(rows))[::-1]), LAW.logpdf(rows[::-1]))
    assert_array_equal(LAW.logpdf(memoryview(rows.copy())), LAW.logpdf(rows))


GRID = xr.DataArray(TURNED.to_numpy(), dims=["row", "column"], coords={"column": ["b", "a"]})


@cases(
    "table",
    tuples=list(TURNED.itertuples(index=False)),
    tuples_with_index=list(TURNED.itertuples()),
    tuple_of_columns=namedtuple("Columns", "b a")(TURNED.b, TURNED.a),
    dicts=[row if i % 2 else dict(reversed(row.items())) for i, row in enumerate(FRAME.to_dict("records"))],
    series=[row for _, row in TURNED.iterrows()],
    series_of_dicts=pd.Series(TURNED.to_dict("records")),
    records=list(TURNED.to_records(index=False)),
    polars_structs=pl.from_pandas(TURNED).to_struct(),
    arrow_structs=pa.Table.from_pandas(TURNED).to_struct_array(),
    arrow_scalars=list(pa.Table.from_pandas(TURNED).to_struct_array()),
    data_array=GRID,
    lazy_data_array=GRID.chunk(row=25, column=1),
    lazy_records=da.from_array(np.asarray(TURNED.to_records(index=False)), 25),
    data_arrays=list(GRID),
    dataset=TURNED.to_xarray(),
    lazy_dataset=TURNED.to_xarray().chunk(index=25),
    astropy=Table.from_pandas(TURNED),
    reordered_series={"b": FRAME.b[::-1], "a": FRAME.a},
    reordered_data_arrays={"b": FRAME.b[::-1].to_xarray(), "a": FRAME.a.to_xarray()},
)
def test_columns_are_matched_by_label(table):
    assert_allclose(LAW.logpdf(table), LAW.logpdf(FRAME))
    assert_allclose(LAW.marginal("a").cdf(table), LAW.marginal("a").cdf(FRAME.a))
    assert_allclose(LAW.impute(table), FRAME)
    fitted = bm.MultivariateNormal.fit(table)
    assert fitted.columns == ("b", "a") and fitted.loc == approx(LAW.loc[::-1])
    with pytest.raises(ValueError, match="no column 'B'"):
        bm.MultivariateNormal.fit(FRAME.rename(columns={"b": "B"})).logpdf(table)


@cases(
    "row",
    series=TURNED.iloc[0],
    tuple=next(TURNED.itertuples()),
    record=TURNED.to_records(index=False)[0],
    data_array=GRID[0],
    astropy=Table.from_pandas(TURNED)[0],
    polars=pl.from_pandas(TURNED[:1]),
    polars_struct=pl.from_pandas(TURNED[:1]).to_struct(),
    numbered=pd.Series(FRAME.to_numpy()[0]),
)
def test_one_row_is_matched_by_label(row):
    plain = FRAME.to_numpy()[0]
    assert np.ravel(LAW.logpdf(row)) == approx([LAW.logpdf(plain)])
    assert LAW.project(row).mean() == approx(plain @ LAW.loc)
    assert_array_equal(bm.MultivariateNormal.fit(FRAME, loc=row).loc, plain)
    assert_array_equal(bm.MultivariateNormal(row, FRAME.cov()).loc, plain)


def test_the_labelled_axis_of_a_data_array_need_not_be_last():
    assert_allclose(LAW.logpdf(GRID.T), LAW.logpdf(FRAME))
    field = xr.DataArray(np.eye(2), coords={"lat": [10.0, 20], "lon": [5.0, 6]})
    assert_array_equal(LAW.marginal("a").cdf(field), LAW.marginal("a").cdf(np.eye(2)))


def test_series_in_a_mapping_align_as_in_pandas():
    columns = {"a": FRAME.a[:40][::-1], "b": FRAME.b[10:]}
    assert_array_equal(LAW.logpdf(columns), LAW.logpdf(pd.DataFrame(columns)))


def test_parameters_follow_each_other_s_labels():
    box = bm.Uniform(low=FRAME.min(), high=TURNED.max())
    assert box.columns == ("a", "b") and box.high == approx(FRAME.max().to_numpy())
    assert bm.Bernoulli({"a": 0.1, "b": 0.8}).pdf({"b": 1, "a": 0}) == approx(0.72)
    for cov in dict(FRAME.cov()[::-1]), xr.DataArray(FRAME.cov()[::-1]):
        assert_array_equal(bm.MultivariateNormal(TURNED.mean(), cov).cov, FRAME.cov())
    assert LAW.conditional(namedtuple("Given", "b")(3)).loc == LAW.conditional({"b": 3}).loc


WEIGHTS = pd.Series(np.arange(60.0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LAW.logpdf(pd.Series({"B": 1, "A": 0})), "no column 'a'"),
        (lambda: LAW.logpdf(pd.Series([1, 0], [1, 0])), "no column 'a'"),
        (lambda: LAW.logpdf([[0, 1], TURNED.iloc[0]]), "labelled"),
        (lambda: LAW.logpdf([FRAME, TURNED]), "labelled"),
        (lambda: LAW.logpdf([TURNED.iloc[0], [0, 1]]), "labelled"),
        (lambda: LAW.logpdf({"a": FRAME.a, "b": FRAME.b.set_axis([0] * 60)}), "different indexes"),
        (lambda: LAW.logpdf(xr.Dataset({"a": ("x", [1, 2]), "b": ("y", [1, 2])})), "different dimensions"),
        (lambda: bm.MultivariateNormal([0, 9], [1, 1]).logpdf(pd.DataFrame([[9, 0]], columns=[1, 0])), "Sort"),
        (lambda: bm.MultivariateNormal([0, 0], FRAME.cov().set_axis(["x", "y"])), "index of cov"),
        (lambda: bm.Mixture([bm.Normal(), bm.Normal(1)], pd.Series([0.9, 0.1], [1, 0])), "sort_index"),
        (lambda: bm.fit_mixture(FRAME, 1, sample_weight=WEIGHTS[::-1]), "to_numpy.*reindex"),
        (lambda: bm.Normal.fit(FRAME.a[::-1], sample_weight=WEIGHTS), "another order"),
        (lambda: bm.fit_mixture(dict(FRAME), 1, sample_weight=WEIGHTS[::-1]), "another order"),
        (lambda: bm.fit_mixture({"a": FRAME.a, "b": FRAME.b[::-1]}, 1, sample_weight=[1] * 60), "one frame"),
        (lambda: bm.circmean(FRAME.a, period=24, sample_weight=WEIGHTS[::-1]), "another order"),
        (lambda: bm.circmean(FRAME, period=24, sample_weight=TURNED.abs()), "another order"),
        (lambda: bm.circmean(GRID[:2], period=24, sample_weight=abs(GRID[:2].T)), "dimensions"),
        (lambda: bm.VonMises(1).arc_probability(FRAME.a, FRAME.b[::-1]), "another order"),
    ],
)
def test_ambiguous_labels_are_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_weights_with_an_unrelated_index_go_by_position():
    law = bm.Normal.fit(FRAME.a.set_axis(range(100, 160)), sample_weight=WEIGHTS)
    assert law.loc == approx(np.average(FRAME.a, weights=WEIGHTS))


DAY, SPAN = np.datetime64("2020-01-01", "ns"), np.timedelta64(5, "ns")


@cases(
    "dates",
    scalar=SPAN,
    with_none=[DAY, None],
    with_floats=[1.5, SPAN],
    rows=[np.array([DAY]), np.array([1.5])],
    objects=np.array([SPAN, 1.5], object),
    python=[datetime.date(2020, 1, 1)],
    not_a_time=[1.5, pd.NaT],
    zoned=pd.Series([DAY]).dt.tz_localize("UTC"),
    categories=pd.Series([DAY], dtype="category"),
    arrow=pa.array([DAY]).dictionary_encode(),
    polars=pl.Series([datetime.time(3)]),
    masked=np.ma.array([DAY]),
    records=[{"t": SPAN}],
)
def test_dates_and_durations_are_refused(dates):
    for call in bm.Normal().logpdf, bm.circmean, bm.Normal, bm.special.bessel_ratio:
        with pytest.raises(TypeError, match=r"(dates|durations).*timedelta64\(1"):
            call(dates)


@cases("dates", astropy=Time(["2020-01-01"]), periods=pa.array(pd.period_range("2020", periods=2, freq="D")))
def test_other_kinds_of_time_are_refused(dates):
    with pytest.raises(TypeError, match="real numbers"):
        bm.Normal().logpdf(dates)


@cases("degree", pint=PINT.degree, astropy=u.deg, unyt=unyt.degree)
@cases(
    "call",
    array=lambda q: bm.VonMises(1).pdf(q),
    scalar=lambda q: bm.VonMises(1).pdf(q[0]),
    scalars=lambda q: bm.circmean([None, *q]),
    rows=lambda q: LAW.logpdf([q, q]),
    mapping=lambda q: bm.fit_mixture({"a": q}, 1),
    xarray=lambda q: bm.circmean(xr.DataArray(q)),
    pandas=lambda q: bm.circmean(pd.Series(list(q), dtype=object)),
    loc=lambda q: bm.VonMises(1, q[0]),
    held=lambda q: bm.fit_mixture([1, 2], 1, fixed={0: {"loc": q[0]}}),
    period=lambda q: bm.circmean([1], period=q[0]),
    low=lambda q: bm.fit_mixture(FRAME, 1, period={"a": 360}, low={"a": q[0]}),
    given=lambda q: LAW.conditional({"a": q[0]}),
    weights=lambda q: bm.Normal.fit([1, 2], sample_weight=q),
    special=lambda q: bm.special.log_bessel_i(0, q),
)
def test_units_are_refused(degree, call):
    with pytest.raises(TypeError, match=r"unit 'deg.*(m_as|to_value)"):
        call(np.array([90.0, 80]) * degree)


@cases(
    "data",
    table=Table([Column([90.0], "a", unit="deg")]),
    masked_column=MaskedColumn([90.0], unit="deg"),
    quantities=QTable({"a": [90.0] * u.deg}),
    masked=Masked([90.0] * u.deg),
    numpy_masked=np.ma.array([90.0] * u.deg),
    series=pd.Series([90.0] * u.deg),
    lazy=PINT.Quantity(da.ones(3), "deg"),
)
def test_wrapped_units_are_refused(data):
    with pytest.raises(TypeError, match="unit 'deg"):
        bm.fit_mixture(data, 1)


NAMED = pd.DataFrame({"unit": [1.0], "units": [2.0], "mask": [3.0]})


@cases(
    "data",
    frame=NAMED,
    row=NAMED.iloc[0],
    records=NAMED.to_records(index=False),
    tuples=list(NAMED.itertuples()),
    note=xr.DataArray([1, 2, 3], attrs={"units": "m"}),
    pint=PINT.Quantity([1, 2, 3], ""),
    astropy=[1, 2, 3] * u.one,
    unyt=[1, 2, 3] * unyt.dimensionless,
)
def test_what_only_looks_like_a_unit_is_read(data):
    assert read(data)[0].ravel().tolist() == [1, 2, 3]
