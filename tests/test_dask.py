"""Dask input, on the threaded scheduler and on a real cluster on loopback."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from helpers import clusters, rng
from pytest import approx

import bellmix as bm

X = clusters(30_000, 3, 3, df=5)[0]
GAPPY = np.where(rng(0).random(X.shape) < 0.1, np.nan, X)
WEIGHTS = rng(1).random(len(X))


def start_cluster(**options):
    return LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None, **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"family": "t", "covariance_type": "tied", "sample_weight": WEIGHTS},
        {"period": {1: 50}, "background": True, "fixed": {0: {"kappa": 70}}},
        {"init": bm.fit_mixture(X, 3, family="t").model, "fixed": "components"},
    ],
    ids=["plain", "weights", "angles", "frozen"],
)
def test_partitions_give_the_fit_in_memory(options):
    chunks = (0, 1, *[1499] * 20, 19), 2
    spread, whole = bm.fit_mixture(da.from_array(GAPPY, chunks), 3, **options), bm.fit_mixture(GAPPY, 3, **options)
    assert [spread.bic, spread.icl, spread.n_samples] == approx([whole.bic, whole.icl, whole.n_samples], rel=1e-7)


def test_a_rare_cluster_in_one_partition():
    data = np.r_[clusters(400_000, 2, 2)[0], rng(0).normal(-15, 0.5, (40, 2))]
    assert bm.fit_mixture(da.from_array(data, 20_000), 3).model.weights[-1] * len(data) == approx(40, abs=0.5)


def test_frames_sequences_and_rows_of_unknown_number():
    frame = pd.DataFrame(X, columns=list("abc"))
    fit = bm.fit_mixture(dd.from_pandas(frame, 4), 3)
    assert (fit.model.columns, fit.bic) == (("a", "b", "c"), approx(bm.fit_mixture(frame, 3).bic, rel=1e-7))
    column = da.from_array(X[:, 0].astype("f4"), 7000)
    assert bm.select_mixture(column[column > 0], [1, 2]).best.n_samples == np.sum(X[:, 0] > 0)


def test_errors_count_rows_across_partitions():
    with pytest.raises(ValueError, match="row 30000, column 1"):
        bm.fit_mixture(da.from_array(np.r_[X, [[0, np.inf, 0]]], 7000), 2)
    with pytest.raises(TypeError, match="complex"):
        bm.fit_mixture(da.from_array(X * 1j), 2)
    with pytest.raises(ValueError, match="sample_weight must have shape"):
        bm.fit_mixture(da.from_array(X), 2, sample_weight=[1, 2])


def test_a_worker_killed_in_the_middle_of_a_fit():
    options = {"family": "t", "sample_weight": WEIGHTS, "tol": 0, "max_iter": 8}
    with start_cluster() as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))

        def kill(record):
            if record.iteration == 3:
                os.kill(victim, signal.SIGKILL)

        spread = bm.fit_mixture(da.from_array(GAPPY, 4000), 3, progress=kill, **options)
        assert victim not in client.run(os.getpid).values()
    assert spread.history == approx(bm.fit_mixture(GAPPY, 3, **options).history, rel=1e-8)


def test_an_array_on_disk_that_exceeds_the_workers_memory(tmp_path):
    path, rows, parts = tmp_path / "rows.bin", 200_000, 64  # 820 MB
    truth = bm.Mixture([bm.MultivariateNormal(np.full(8, loc), np.eye(8)) for loc in (0, 2)], [0.7, 0.3])
    with open(path, "wb") as file:
        for part in range(parts):
            truth.rvs(rows, part).tofile(file)
    blocks = [
        da.from_delayed(dask.delayed(np.fromfile)(path, (float, 8), rows, offset=i * rows * 64), (rows, 8), float)
        for i in range(parts)
    ]
    with start_cluster(memory_limit="350MB") as cluster, Client(cluster) as client:
        workers = client.run(os.getpid)
        fit = bm.fit_mixture(da.concatenate(blocks), 2)
        assert client.run(os.getpid) == workers
    assert fit.log_likelihood == approx(fit.model.logpdf(np.memmap(path, float, "r").reshape(-1, 8)).sum(), rel=1e-12)
    assert fit.model.weights == approx([0.7, 0.3], abs=1e-3)
    path.unlink()
