"""Threads, instruction sets and memory."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import threadpoolctl
from helpers import ROOT, run_python

import bellmix as bm

DIGEST = """
    import hashlib, pickle, bellmix as bm, numpy as np
    parts = [bm.MultivariateT(3 * np.eye(9)[k], np.eye(9) + 0.3, 5) for k in range(3)]
    X = bm.Mixture(parts, [0.5, 0.3, 0.2]).rvs(50_001, random_state=0)
    fit = bm.fit_mixture(X, 3, family="t")
    print(hashlib.sha256(pickle.dumps([X, fit.history, fit.model, fit.model.responsibilities(X)])).hexdigest())
"""
# The files that compare every kernel with an independent reference.
KERNEL_TESTS = [
    "test_densities.py",
    "test_steps.py",
    "test_fitting.py",
    "test_battery.py",
    "test_gaps.py",
    "test_accuracy.py",
]


def test_the_thread_count_changes_no_bit():
    assert len({run_python(DIGEST, OMP_NUM_THREADS=threads) for threads in "127"}) == 1


@pytest.mark.parametrize("level", [s for s in bm.build_info()["simd_available"] if s != bm.build_info()["simd"]])
def test_each_other_instruction_set_passes(level):
    assert run_python("import bellmix; print(bellmix.build_info()['simd'])", BELLMIX_SIMD=level) == level
    command = [sys.executable, "-m", "pytest", "-qx", *(str(ROOT / "tests" / name) for name in KERNEL_TESTS)]
    done = subprocess.run(command, env=os.environ | {"BELLMIX_SIMD": level}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_an_unknown_instruction_set_is_named():
    with pytest.raises(AssertionError, match="BELLMIX_SIMD is 'mmx'"):
        run_python("import bellmix; bellmix.build_info()", BELLMIX_SIMD="mmx")


def test_threadpoolctl_sets_the_threads():
    with threadpoolctl.threadpool_limits(3):
        assert bm.build_info()["threads"] == (3 if bm.build_info()["openmp"] else 1)


def test_importing_needs_numpy_alone_and_extras_are_named():
    code = """
        import sys
        sys.modules.update(dict.fromkeys(["scipy", "sklearn", "pandas", "matplotlib", "dask", "tqdm"]))
        import bellmix as bm
        bm.fit_mixture(bm.datasets.old_faithful(), 2)
        for module in "sklearn", "plot", "_dask":
            try:
                __import__("bellmix." + module)
            except ImportError as error:
                print(str(error).split("'")[1])
    """
    assert run_python(code).split() == ["sklearn", "plot", "dask"]


def test_a_bar_shows_when_asked_for_or_on_a_terminal(capsys, monkeypatch):
    X = bm.Normal().rvs((100_000, 4), random_state=0)
    options = {"n_init": 1, "tol": 0, "max_iter": 400}
    monkeypatch.setattr("bellmix._progress._QUIET_SECONDS", 0)
    bm.fit_mixture(X, 8, **options)
    assert capsys.readouterr().err == ""
    bm.select_mixture(X[:100], [1, 2], progress=True)
    assert "log-likelihood" in capsys.readouterr().err
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    bm.fit_mixture(X, 8, **options)
    assert "iteration 400" in capsys.readouterr().err
    bm.fit_mixture(X, 8, progress=False, **options)
    assert capsys.readouterr().err == ""


def test_fits_from_many_threads_at_once():
    X = bm.Mixture([bm.MultivariateT([0, 4 * k], [1, 2], 5) for k in range(3)], [0.5, 0.3, 0.2]).rvs(20_000, 0)
    X[::9, 0] = float("nan")
    shared = bm.fit_mixture(X, 3).model

    def work(seed):
        return bm.fit_mixture(X, 3, family="t", random_state=seed % 2).log_likelihood, shared.logpdf(X).sum()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(16))) == [work(0), work(1)] * 8


def test_more_than_two_billion_rows():
    n = 2**31 + 1000
    x = np.zeros(n, "f4")  # untouched pages take no memory
    x[[5, 2**31 + 7, -1]] = 1, 2, 3
    law = bm.Normal.fit(x)
    assert [law.loc, law.scale] == pytest.approx([6 / n, np.sqrt(14 / n - (6 / n) ** 2)], rel=1e-9)
    x[-2] = np.inf
    with pytest.raises(ValueError, match=f"row {(n - 2) // 8}, column 6"):
        bm.MultivariateNormal.fit(x.reshape(-1, 8))


def test_a_wide_law_with_independent_columns_needs_no_square_array():
    code = """
        import resource, numpy as np, bellmix as bm
        d = 40_000
        law = bm.MultivariateT(np.zeros(d), np.full(d, 2.0), 4)
        box = bm.Uniform(low=np.zeros(d), high=np.full(d, 48**0.5))
        laws = [law, box, bm.Mixture([law, law], [0.5, 0.5]), bm.Product([(range(d), law)])]
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        for each in laws:
            assert repr(each) and np.allclose([each.std(), each.var()], [[2], [4]])
        sphere = bm.VonMisesFisher(np.ones(d), 0)
        print(law.loc.size, bm.Bernoulli(np.full(d, 0.5)).std().sum(), sphere.var().sum().round(9))
    """
    assert run_python(code) == "40000 20000.0 1.0"


def test_a_wide_matrix_is_factorised_or_refused():
    root = np.random.default_rng(0).normal(size=(600, 700))
    cov = root @ root.T
    assert bm.MultivariateNormal(np.zeros(600), cov).entropy() == pytest.approx(
        np.linalg.slogdet(2 * np.pi * np.e * cov)[1] / 2, rel=1e-12
    )
    for bad in cov - 10 * np.eye(600), root[:, :300] @ root[:, :300].T:
        with pytest.raises(ValueError, match="singular or indefinite"):
            bm.MultivariateNormal(np.zeros(600), bad)


def test_more_threads_than_starts_change_no_bit():
    """Wide rows with gaps nest three parallel loops, the last under a lock."""
    code = """
        import numpy as np, bellmix as bm
        rng = np.random.default_rng(0)
        X = rng.normal(size=(1000, 110))
        X[rng.random(X.shape) < 0.02] = np.nan
        print(bm.fit_mixture(X, 2, max_iter=5, tol=0).log_likelihood.hex())
    """
    assert len({run_python(code, OMP_NUM_THREADS=threads, OMP_WAIT_POLICY="passive") for threads in "149"}) == 1
