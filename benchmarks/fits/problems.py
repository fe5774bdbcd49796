"""Real and simulated problems, each with a trap for some way of starting EM."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.em.problem import Array, Problem
from benchmarks.harness.spec import NotInstalledError
from benchmarks.harness.worker import ROOT

REAL_DATA = Path(os.environ.get("BELLMIX_DATA", ROOT.parent / "shared/data"))

rng = np.random.default_rng


@dataclass(frozen=True)
class Task:
    """Data, and the mixture to fit to them."""

    name: str
    load: Callable[[], Array]
    k: int
    covariance_type: str = "full"
    options: dict[str, Any] = field(default_factory=dict)


def table(name: str, columns: slice | int = slice(None)) -> Array:
    """Embedded data, or real data that cannot be shipped, if it is there."""
    folders = ROOT / "python/bellmix/data", REAL_DATA
    for path in (folder / f"{name}.csv" for folder in folders):
        if path.exists():
            return np.ascontiguousarray(np.genfromtxt(path, delimiter=",", skip_header=1, ndmin=2)[:, columns])
    raise NotInstalledError(name)


def wine() -> Array:
    """Three of the thirteen measurements on 178 wines, whose units differ a thousandfold."""
    from sklearn.datasets import load_wine

    return np.ascontiguousarray(load_wine().data[:, [0, 6, 12]])


def overlapping(n: int, d: int, k: int) -> Array:
    """The clusters on which iterations are timed."""
    return Problem(n, d, k).draw()[0]


def shaped(n: int, d: int, k: int, gap: float, df: float = np.inf) -> Array:
    """Clusters of unequal size, scale and orientation, in columns of unequal units."""
    r = rng([n, d, k])
    sizes = r.multinomial(n, r.dirichlet(np.full(k, 3.0)))
    parts = []
    for size in sizes:
        axes = np.linalg.qr(r.normal(size=(d, d)))[0] * np.exp(r.normal(0, 0.5, (d, 1)))
        noise = r.normal(size=(size, d)) / (np.sqrt(r.chisquare(df, (size, 1)) / df) if df < np.inf else 1)
        parts.append(r.normal(0, gap, d) + noise @ axes)
    return np.concatenate(parts) * 10.0 ** r.integers(-3, 4, d)


def grid(side: int) -> Array:
    """A square grid of small round clusters."""
    centres = 7.0 * np.indices((side, side)).reshape(2, -1).T
    return np.repeat(centres, 40, axis=0) + rng(1).normal(size=(40 * side**2, 2))


def stripes() -> Array:
    """Four long, parallel clusters, askew to the axes."""
    return (rng(2).normal(size=(1200, 2)) + np.c_[np.zeros(1200), 7 * np.arange(4).repeat(300)]) @ [[30, 30], [-1, 1]]


def nested() -> Array:
    """Three clusters about one centre."""
    return rng(3).normal(size=(1500, 3)) * np.repeat([0.2, 1, 5], 500)[:, None]


def claw() -> Array:
    """Five spikes on a wide Gaussian."""
    r = rng(4)
    return np.r_[r.normal(size=1500), r.normal(np.linspace(-1, 1, 5).repeat(300), 0.1)][:, None]


def rare() -> Array:
    """Two large clusters, and two of 40 rows in 200,000."""
    r = rng(5)
    parts = r.normal(0, 1, (120_000, 4)), r.normal(4, 1, (79_920, 4)), r.normal(-7, 0.5, (40, 4))
    return np.concatenate([*parts, r.normal([9, -4, 2, 2], 0.3, (40, 4))])


def outliers() -> Array:
    """Heavy-tailed clusters and five wild rows."""
    X = shaped(1500, 3, 4, 8, df=4)
    return np.r_[X, X.std(axis=0) * rng(6).normal(0, 300, (5, 3))]


FAITHFUL = Task("faithful", partial(table, "faithful"), 2)
GVHD = Task("gvhd", partial(table, "gvhd_pos"), 8)
IRIS = Task("iris", partial(table, "iris", slice(4)), 3)
_CRABS = partial(table, "crabs", slice(3, 8))

TASKS = (
    FAITHFUL,
    Task("faithful-3", FAITHFUL.load, 3),
    Task("faithful-tied", FAITHFUL.load, 3, "tied"),
    IRIS,
    Task("iris-diag", IRIS.load, 3, "diag"),
    Task("crabs-2", _CRABS, 2),
    Task("crabs-4", _CRABS, 4),
    Task("crabs-tied", _CRABS, 4, "tied"),
    Task("wine", wine, 3),
    Task("gvhd-5", GVHD.load, 5),
    GVHD,
    Task("gvhd-diag", GVHD.load, 10, "diag"),
    Task("grid-49", partial(grid, 7), 49),
    Task("stripes", stripes, 4),
    Task("nested", nested, 3),
    Task("claw", claw, 6),
    Task("shaped-2d", partial(shaped, 3000, 2, 10, 8), 10),
    Task("shaped-6d", partial(shaped, 5000, 6, 12, 2.5), 12),
    Task("shaped-20d", partial(shaped, 8000, 20, 6, 0.7), 6),
    Task("shaped-large", partial(shaped, 150_000, 3, 9, 4), 9),
    Task("rare", rare, 4),
    Task("outliers-t", outliers, 4, options={"family": "t"}),
    Task("turtles", partial(table, "turtles", 0), 2, options={"family": "von_mises", "period": 360}),
    Task("icu", partial(table, "icu_arrivals", 1), 2, options={"family": "von_mises", "period": 24}),
)
