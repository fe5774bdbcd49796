"""Forked children and process pools."""

import subprocess
import sys

import pytest
from helpers import run_python

import bellmix as bm

pytestmark = pytest.mark.skipif(not bm.build_info()["openmp"], reason="a serial build")

WORK = """
import time

def work():
    import bellmix as bm
    X = bm.StudentT(3).rvs((300_000, 4), random_state=0)
    own, everyone = time.thread_time(), time.process_time()
    fit = bm.fit_mixture(X, 3, n_init=1, max_iter=30, tol=0)
    others = time.process_time() - everyone - (time.thread_time() - own)
    return fit.log_likelihood, bm.build_info()["threads"], others > 0.001
"""


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_a_worker_has_its_threads_and_the_same_result(method, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    (tmp_path / "pool.py").write_text(f"""{WORK}
import multiprocessing, bellmix
if __name__ == "__main__":
    first = work()
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        print(pool.apply_async(work).get(100) == first == work(), *first[1:])
""")
    assert subprocess.check_output([sys.executable, tmp_path / "pool.py"], text=True).strip() == "True 2 True"


def test_a_child_can_be_the_first_to_import_after_another_library_used_libgomp():
    code = f"""{WORK}
import ctypes, multiprocessing
region = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
ctypes.CDLL("libgomp.so.1").GOMP_parallel(region, None, 2, 0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(work).get(100) == work())
"""
    assert run_python(code, OMP_NUM_THREADS="2") == "True"
