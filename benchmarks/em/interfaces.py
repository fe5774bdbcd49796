"""The same work through each interface: the estimators, Dask and C++, beside fit_mixture in memory."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.em import external
from benchmarks.em.contenders import BELLMIX
from benchmarks.em.ours import plain_steps
from benchmarks.em.problem import Problem
from benchmarks.em.timing import Fit, time_iteration
from benchmarks.harness.programs import cpp_program
from benchmarks.harness.spec import Contender, Measurement, Row, Table
from benchmarks.harness.timing import best_time
from benchmarks.harness.worker import ROOT


def _whole(estimator: str | None, method: str, problem: Problem) -> Measurement:
    import bellmix as bm
    import bellmix.sklearn

    X = problem.draw()[0]
    options = {"period": 6.283185307179586} if problem.family == "von_mises" else {}
    fit: Callable[[], Any] = partial(bm.fit_mixture, X, problem.k, family=problem.family, **options)
    if estimator:
        fit = partial(getattr(bellmix.sklearn, estimator)(problem.k, random_state=0, **options).fit, X)
    seconds, result = best_time(fit, 1.5) if method == "fit" else (0, fit())
    model = result.model_ if estimator else result.model
    if method == "predict":
        seconds = best_time(partial((result if estimator else model).predict, X))[0]
    return Measurement(seconds, float(model.logpdf(X).mean()))


def _estimator(name: str, method: str, problem: Problem) -> Row:
    ours, direct = (
        Contender(title, partial(_whole, which, method), "sklearn")
        for title, which in (("bellmix", name), ("direct", None))
    )
    return Row(f"{name}.{method}-{problem.n}x{problem.d}-k{problem.k}", problem, 1 / 1.1, ours, (direct,))


def _on_cluster(problem: Problem) -> Measurement:
    import dask.array as da
    from distributed import Client, LocalCluster, wait

    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the workers
    with (
        LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):

        def spread(data: Any) -> object:
            rows = problem.n // 10
            futures = client.scatter([data[i : i + rows] for i in range(0, problem.n, rows)])
            array = da.concatenate([da.from_delayed(future, (rows, problem.d), float) for future in futures]).persist()
            wait(array)
            return array

        return time_iteration(partial(plain_steps, place=spread), problem)


def from_cpp(problem: Problem) -> Fit:
    """Uses the library that `make install` built, or the one in the CMake folder that BELLMIX_BUILD names."""
    library = Path(os.environ.get("BELLMIX_BUILD", ROOT / "build/dev"), "cpp/libbellmix.a")
    flags = ["-std=c++20", f"-I{ROOT / 'cpp/include'}"]
    source = Path(__file__).with_name("bellmix_em.cpp")
    return external.prepare(cpp_program(source, "bellmix/fit.hpp", flags, [library]), problem)


def _default_from_cpp(problem: Problem) -> Measurement:
    fit = from_cpp(problem)
    seconds, score = min((fit(0) for _ in range(5)), key=lambda run: run[0])
    return Measurement(seconds, score())


_IN_MEMORY = replace(BELLMIX, name="direct")
_CPP = Contender("bellmix", partial(time_iteration, from_cpp))

INTERFACES = Table(
    "interfaces",
    "Through the estimators, Dask and C++, beside direct Python calls",
    "ms",
    (
        _estimator("GaussianMixture", "fit", Problem(1_000_000, 4, 4)),
        _estimator("StudentTMixture", "fit", Problem(500_000, 8, 4, family="t")),
        _estimator("VonMisesMixture", "fit", Problem(1_000_000, 2, 3, family="von_mises")),
        _estimator("GaussianMixture", "predict", Problem(1_000_000, 8, 8)),
        Row(
            "dask-iteration-20000000x8-k8",
            Problem(20_000_000, 8, 8),
            1 / 1.5,
            Contender("bellmix", _on_cluster, "distributed"),
            (_IN_MEMORY,),
        ),
        *(
            Row(
                f"cpp-fit-{problem.name}",
                problem,
                1 / 1.1,
                Contender("bellmix", _default_from_cpp, tolerance=1e-6),
                (Contender("direct", partial(_whole, None, "fit"), "sklearn"),),
            )
            for problem in (Problem(272, 2, 2), Problem(50_000, 12, 6, gap=3))
        ),
        *(
            Row(f"cpp-iteration-{problem.name}", problem, 1 / 1.1, _CPP, (_IN_MEMORY,))
            for problem in (Problem(272, 2, 2), Problem(200_000, 8, 8))
        ),
    ),
)
