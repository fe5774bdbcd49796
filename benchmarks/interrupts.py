"""How long Ctrl-C can take to stop a long call: `python -m benchmarks.interrupts [seconds for each] [names]`.

A timer signal is raised every 10 ms, and Python handles it whenever the core checks for interrupts. The longest gap
between two checks, plus the time to unwind after the last, bounds the delay."""

import contextlib
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import bellmix as bm

type Work = Callable[[], object]


@dataclass(frozen=True)
class Call:
    prepare: Callable[[], Work]
    is_cheap: bool = False  # to prepare, and it runs for over a minute


def _rows(n: int, d: int, missing: float = 0) -> Any:
    rng = np.random.default_rng(0)
    return np.where(rng.random((n, d)) < missing, np.nan, rng.normal(size=(n, d)))


def _fit(n: int, d: int, k: int, missing: float = 0, **options: Any) -> Work:
    return partial(bm.fit_mixture, _rows(n, d, missing), k, **options)


def _correlated(d: int) -> Any:
    return np.eye(d) + 0.5


def _wide(method: str, d: int, *arguments: Any) -> Work:
    return partial(getattr(bm.MultivariateNormal(np.zeros(d), _correlated(d)), method), *arguments)


def _many(method: str, n: int) -> Work:
    mixture = bm.Mixture([bm.StudentT(3, k) for k in range(20_000)], np.full(20_000, 1 / 20_000))
    return partial(getattr(mixture, method), np.linspace(0.01, 0.99, n))


def _save_and_load() -> Work:
    law = bm.MultivariateNormal(np.zeros(4000), _correlated(4000) / 3)

    def work() -> None:
        with tempfile.TemporaryDirectory() as folder:
            law.save(Path(folder, "model.json"))
            bm.load(Path(folder, "model.json"))

    return work


CALLS = {
    "iterations": Call(partial(_fit, 100_000, 4, 8, n_init=1, tol=0, max_iter=10**9), True),
    "starts": Call(partial(_fit, 100_000, 4, 8, n_init=10**6), True),
    "4096-components": Call(partial(_fit, 200_000, 2, 4096), True),
    "4096-components-few-rows": Call(partial(_fit, 9000, 2, 4096)),
    "4096-components-diag": Call(partial(_fit, 10_000, 1000, 4096, covariance_type="diag")),
    "4096-angles": Call(lambda: partial(bm.fit_mixture, _rows(50_000, 1), 4096, family="wrapped_normal")),
    "wide-gaps": Call(partial(_fit, 3000, 1000, 2, 0.5), True),
    "wide-t": Call(partial(_fit, 3000, 512, 100, family="t")),
    "widest": Call(partial(_fit, 4000, 4000, 2)),
    "select": Call(lambda: partial(bm.select_mixture, _rows(5000, 3), range(500, 600))),
    "groups": Call(lambda: partial(bm.fit_mixtures, _rows(10**6, 2), 3, groups=np.arange(10**6) // 100)),
    "score-gaps": Call(lambda: _wide("logpdf", 1500, _rows(2000, 1500, 0.7)), True),
    "impute": Call(lambda: _wide("impute", 1500, _rows(2000, 1500, 0.7))),
    "constructor": Call(lambda: partial(bm.MultivariateNormal, np.zeros(6000), _correlated(6000))),
    "conditional": Call(lambda: _wide("conditional", 4000, dict.fromkeys(range(2000), 1.0))),
    "draws": Call(lambda: _wide("rvs", 4000, 10_000)),
    "quantiles": Call(partial(_many, "ppf", 100_000), True),
    "tails": Call(partial(_many, "cdf", 1_000_000)),
    "files": Call(_save_and_load),
}


def longest_delay(work: Work, seconds: float) -> float:
    checks = [time.perf_counter()]

    def on_timer(*_: object) -> None:
        checks.append(time.perf_counter())
        if checks[-1] > checks[0] + seconds:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, on_timer)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    with contextlib.suppress(KeyboardInterrupt):
        work()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return float(np.diff(checks).max(initial=0) + time.perf_counter() - checks[-1])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name in sys.argv[2:] or CALLS:
        print(f"{name:26} {longest_delay(CALLS[name].prepare(), float((sys.argv[1:] or [10])[0])):.2f} s", flush=True)
