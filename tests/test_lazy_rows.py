"""Dask input keeps rows with their weights and scores, and is not gathered."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from helpers import clusters
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bellmix as bm
from bellmix._dask import _rows

FRAME = pd.DataFrame(clusters(240, 2, 2)[0], columns=["a", "b"])
MODEL = bm.fit_mixture(FRAME, 2).model
LINE = bm.fit_mixture(FRAME.a, 2).model
ROWS = np.arange(1000)
LEFT = pd.DataFrame({"i": ROWS, "x": ROWS * 1.0})
RIGHT = pd.DataFrame({"i": ROWS, "w": (ROWS < 500) * 1.0})


def merged():
    return dd.from_pandas(LEFT, 6).merge(dd.from_pandas(RIGHT, 6), on="i")


def never(*_, **__):
    raise AssertionError("something was computed")


def test_a_default_cluster_keeps_rows_together_after_a_merge():
    options = {"n_workers": 2, "processes": False, "dashboard_address": None, "protocol": "tcp", "host": "127.0.0.1"}
    with LocalCluster(**options) as cluster, Client(cluster):
        frame = merged()
        law = bm.Normal.fit(frame.x, sample_weight=frame.w)
        held = frame.persist()
        assert bm.Normal.fit(held.x, sample_weight=held.w).loc == approx(249.5)
        scored = frame.assign(p=law.cdf(frame.x)).compute()
        for rows in frame.x, frame.x.values:
            with pytest.raises(ValueError, match="one Dask frame"):
                bm.Normal.fit(rows, sample_weight=frame.w.values)
    assert law.loc == approx(249.5)
    assert_allclose(scored.p, law.cdf(scored.x))


@pytest.mark.parametrize("share", [0.35, 1e4 / _rows.MEMORY_LIMIT, 0], ids=["all", "weights", "nothing"])
def test_weights_stay_with_their_rows_after_a_merge(share, monkeypatch):
    monkeypatch.setattr(_rows, "_SHARE_OF_MEMORY", share)
    frame = merged()
    kept, cells = frame[frame.i >= 100], frame[["x", "w"]].values
    assert bm.fit_mixture(frame[["x"]], 1, sample_weight=frame.w).model.mean() == approx([249.5])
    assert bm.Normal.fit(kept.x, sample_weight=2 * kept.w).loc == approx(299.5)
    assert bm.Normal.fit(cells[:, 0], sample_weight=cells[:, 1]).loc == approx(249.5)


def test_what_gathers_keeps_rows_together_after_a_merge():
    frame = merged()
    assert bm.circmean(frame.x, period=2000, sample_weight=frame.w) == approx(249.5)
    assert bm.circular_histogram(frame.x, 2, period=1000, sample_weight=frame.w)[0].tolist() == [500, 0]
    assert bm.Normal.fit({"x": frame.x}, sample_weight=frame.w).loc == approx(249.5)
    assert bm.circmean({"x": frame.x, "i": frame.i}, period=2000, axis=0) == approx([499.5] * 2)
    assert bm.circvar({"x": frame.x, "i": frame.i}, period=2000, axis=1).max() < 1e-20


@pytest.mark.parametrize("call", [bm.Normal.fit, lambda x, **weights: bm.circmean(x, period=2000, **weights)])
def test_positions_are_not_trusted_after_a_shuffle(call):
    frame = merged()
    for rows, weights in [
        (frame.x, RIGHT.w.to_numpy()),
        (LEFT.x, frame.w),
        (frame.x, dd.from_pandas(RIGHT.w, 4)),
        (frame.x.values, frame.w.values),
        (frame.x.to_dask_array(lengths=True), frame.w),
    ]:
        with pytest.raises(ValueError, match="one Dask frame"):
            call(rows, sample_weight=weights)


def test_positions_are_trusted_without_a_shuffle():
    rows, held = dd.from_pandas(LEFT.x, 3), merged().persist()
    for weights in RIGHT.w, RIGHT[["w"]], dd.from_pandas(RIGHT.w, 4), da.from_array(RIGHT.w.to_numpy(), 70):
        assert bm.Normal.fit(rows, sample_weight=weights).loc == approx(249.5)
    assert bm.Normal.fit(held.x.values, sample_weight=held.w.compute().to_numpy()).loc == approx(249.5)
    for weights in RIGHT.w[::-1], dd.from_pandas(RIGHT.w[::-1], 4, sort=False):
        with pytest.raises(ValueError, match="another order"):
            bm.Normal.fit(rows, sample_weight=weights)


def test_scores_stay_with_their_rows_after_a_merge():
    frame, law = merged(), bm.MultivariateNormal.fit(LEFT[["x"]])
    scored = frame.assign(score=law.logpdf(frame), narrow=law.logpdf(frame[["x"]]))[["i", "score", "narrow"]].compute()
    assert_allclose(scored.score, law.logpdf(scored[["i"]].to_numpy()))
    assert_allclose(scored.narrow, scored.score)


@pytest.mark.parametrize("columns", [["x"], ["x", "w"], ["i", "x", "w"]])
def test_scores_stay_with_their_rows_when_dask_drops_columns(columns):
    frame, whole = merged(), LEFT.merge(RIGHT)
    law = bm.MultivariateNormal(whole[columns].mean(), whole[columns].var())
    scored = frame.assign(score=law.logpdf(frame), filled=law.impute(frame).x)
    found = scored[scored.i >= 100][["i", "score", "filled"]].compute().sort_values("i")
    assert_allclose(found.score, law.logpdf(whole[100:]))
    assert_array_equal(found.filled, found.i)


def test_weights_stay_with_rows_that_hide_their_columns_from_dask():
    frame = merged()
    rows = frame.map_partitions(lambda part: part.x)
    assert bm.Normal.fit(rows, sample_weight=frame.w).loc == approx(249.5)
    assert bm.circmean(rows, period=2000, sample_weight=frame.w) == approx(249.5)
    start = bm.fit_mixture(LEFT[["x"]], 1).model
    assert bm.fit_mixture(frame, 1, init=start, sample_weight=frame.w).model.mean() == approx([249.5])


def test_weights_stay_with_rows_read_from_files(tmp_path):
    dd.from_pandas(LEFT.merge(RIGHT).assign(**dict.fromkeys("abcdefgh", 1.0)), 8).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    for rows in frame.x, frame.map_partitions(lambda part: part.x):
        assert bm.Normal.fit(rows, sample_weight=frame.w).loc == approx(249.5)


def test_a_frame_is_read_as_in_memory():
    frame = FRAME.mask(FRAME > 6).assign(b=lambda f: f.b.round()).astype({"a": "Float64", "b": "Int64"})
    lazy = dd.from_pandas(frame.assign(note="text")[["note", "b", "a"]], 3)
    assert bm.fit_mixture(lazy, 2, init=MODEL).bic == approx(bm.fit_mixture(frame, 2, init=MODEL).bic)
    assert bm.select_mixture(lazy.a, [1, 2]).best.bic == approx(bm.select_mixture(frame.a, [1, 2]).best.bic)
    assert_allclose(bm.MultivariateNormal.fit(lazy[["a", "b"]]).cov, bm.MultivariateNormal.fit(frame).cov, 1e-6)
    assert bm.MultivariateNormal(lazy[["b", "a"]].mean(), FRAME.cov()).loc == approx(frame.mean().to_numpy(float))
    with dask.config.set(scheduler=never):
        with pytest.raises(TypeError, match=r"'note'.*text"):
            bm.fit_mixture(lazy, 2)
        with pytest.raises(ValueError, match="no column 'b'"):
            MODEL.logpdf(lazy[["a"]])
        with pytest.raises(ValueError, match="2 columns"):
            MODEL.logpdf(da.ones((5, 3)))


BY_ROW = [MODEL.logpdf, MODEL.predict, MODEL.responsibilities, MODEL.impute, MODEL.outlier_pvalue]
BY_ROW += [MODEL.components[0].squared_mahalanobis]
BY_CELL = [LINE.cdf, LINE.ppf, LINE.predict, LINE.responsibilities, bm.special.bessel_ratio]
BY_CELL += [lambda x: LINE.interval(LINE.cdf(x))[1], lambda x: bm.VonMises(1).arc_probability(x, x + 1)]


@pytest.mark.parametrize("method", BY_ROW + BY_CELL)
def test_scoring_an_array_is_lazy(method):
    cells = np.ma.masked_greater(FRAME.to_numpy(), 6)
    flat = da.from_array(cells, (70, 1), asarray=False)
    pairs = [(flat, cells), (flat.reshape(4, 60, 2), cells.reshape(4, 60, 2)), (flat[0], cells[0])]
    if method is not BY_CELL[-1]:
        pairs.append((flat[da.arange(240, chunks=70) >= 70], cells[70:]))
    for lazy, whole in pairs:
        with dask.config.set(scheduler=never):
            result = method(lazy)
        assert isinstance(result, da.Array) and result.dtype == method(whole).dtype
        assert_allclose(result.compute(), method(whole))


@pytest.mark.parametrize("method", BY_ROW + BY_CELL)
def test_scoring_a_frame_is_lazy_and_keeps_the_index(method):
    frame = FRAME.mask(FRAME > 6).set_axis(range(1000, 1240))[["b", "a"] if method in BY_ROW else "a"]
    with dask.config.set(scheduler=never):
        result = method(dd.from_pandas(frame, 3))
    assert_allclose(np.asarray(result), method(frame))
    assert_array_equal(result.compute().index, frame.index)
