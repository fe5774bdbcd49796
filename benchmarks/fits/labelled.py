"""Rows with known classes. Each simulation takes a Generator, and has clusters that are plain to the eye."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from benchmarks.em.problem import Array
from benchmarks.fits.problems import REAL_DATA
from benchmarks.harness.spec import NotInstalledError

type Labelled = tuple[Array, np.ndarray]


def _classes(*sizes: int) -> np.ndarray:
    return np.arange(len(sizes)).repeat(sizes)


def _pick(y: np.ndarray, *values: object) -> Array:
    return np.array(values, dtype=float)[y]


def claims(r: Generator) -> Labelled:
    """Amounts in cents, most of them zero."""
    y = _classes(1400, 450, 150)
    return r.normal(_pick(y, 0, 400, 2500), _pick(y, 0, 70, 300)).round(2)[:, None], y


def reads(r: Generator) -> Labelled:
    """Counts of three genes, each nearly silent outside its own cells."""
    y = _classes(500, 300, 100)
    return r.poisson(0.1 + 25 * np.eye(3)[y]).astype(float), y


def night_sky(r: Generator) -> Labelled:
    """8-bit pixels: pure black, and three colours of which one saturates."""
    y = _classes(2000, 400, 300, 150)
    colours = _pick(y, [0, 0, 0], [30, 60, 140], [250, 220, 90], [150, 40, 50])
    return r.normal(colours, 9 * (y > 0)[:, None]).round().clip(0, 255), y


def error_codes(r: Generator) -> Labelled:
    """Readings of two states, and rows that are all 999."""
    y = _classes(700, 250, 40)
    return r.normal(_pick(y, [20, 1, 50], [26, 1.4, 42], [999] * 3), np.outer(y < 2, [1, 0.1, 3])), y


def saturated(r: Generator) -> Labelled:
    """A sensor that sits at its limit in one state."""
    y = _classes(300, 200)
    return np.c_[r.normal(_pick(y, 40, 130), 8).clip(None, 100), r.normal(_pick(y, 0, 2))], y


def customers(r: Generator) -> Labelled:
    """Two measurements and five flags, of which three say nothing."""
    y = _classes(400, 250, 150)
    odds = _pick(y, [0.9, 0.05, 0.5, 0.1, 0.03], [0.1, 0.05, 0.5, 0.1, 0.03], [0.5, 0.7, 0.5, 0.1, 0.03])
    return np.c_[r.normal(_pick(y, [30, 2], [55, 2], [42, 9]), [4, 1]), r.random(odds.shape) < odds], y


def rare_fee(r: Generator) -> Labelled:
    """Two clusters, and a column that is zero in 99 rows of 100 in both."""
    y = _classes(1800, 1200)
    return np.c_[r.normal(3.5 * y[:, None], 1, (3000, 3)), r.exponential(30, 3000) * (r.random(3000) < 0.01)], y


def ratings(r: Generator) -> Labelled:
    """Eight scores from 1 to 10."""
    y = _classes(250, 150, 100)
    return r.normal(_pick(y, [1.3] * 8, [8.5] * 4 + [4] * 4, [5] * 4 + [9.5] * 4), 1.2).round().clip(1, 10), y


def whole_degrees(r: Generator) -> Labelled:
    """Temperatures, rounded more coarsely than one group varies."""
    y = _classes(60, 40)
    return r.normal(_pick(y, 4, 21), _pick(y, 0.3, 2)).round()[:, None], y


def two_dozen(r: Generator) -> Labelled:
    """24 rows in four columns."""
    y = _classes(12, 8, 4)
    return r.normal(7 * np.eye(4)[y]) * [1, 100, 0.01, 5], y


def spectra(r: Generator) -> Labelled:
    """80 rows in 120 correlated columns."""
    y = _classes(30, 30, 20)
    shared = r.normal(size=(80, 2)) @ r.normal(0, 0.5, (2, 120))
    return r.normal(size=(3, 120))[y] + shared + r.normal(size=(80, 120)), y


def embeddings(r: Generator) -> Labelled:
    """Six groups in 40 columns, with about two rows for each column."""
    y = _classes(120, 100, 80, 80, 60, 40)
    return r.normal(size=(6, 40))[y] + r.normal(size=(480, 40)) * r.uniform(0.5, 1.2, (6, 40))[y], y


def mixed_units(r: Generator) -> Labelled:
    """The groups differ in the columns with the smallest numbers."""
    y = _classes(300, 200, 100)
    return np.c_[r.normal(0.007 * np.eye(3)[y], 0.001), r.normal(5e4, 1e4, (600, 2))], y


def minority(r: Generator) -> Labelled:
    """One group of 20 rows among 6,000."""
    y = _classes(4000, 2000, 20)
    return r.normal(_pick(y, [0, 0], [8, 0], [4, 9])), y


SIMULATED: tuple[Callable[[Generator], Labelled], ...] = (
    *(claims, reads, night_sky, error_codes, saturated, customers, rare_fee, ratings),
    *(whole_degrees, two_dozen, spectra, embeddings, mixed_units, minority),
)


def _bundled(name: str) -> Labelled:
    from sklearn import datasets

    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return np.ascontiguousarray(X), y


def _file(name: str, labels: list[str], unused: tuple[str, ...] = ()) -> Labelled:
    import pandas as pd

    if not (path := REAL_DATA / f"{name}.csv").exists():
        raise NotInstalledError(name)
    frame = pd.read_csv(path)
    X = frame.drop(columns=[*labels, *unused]).to_numpy(dtype=float)
    return np.ascontiguousarray(X), frame.groupby(labels).ngroup().to_numpy()


REAL: dict[str, Callable[[], Labelled]] = {
    **{name: partial(_bundled, name) for name in ("iris", "wine", "breast_cancer", "digits")},
    "biopsy": partial(_file, "biopsy", ["label"]),
    "thyroid": partial(_file, "thyroid", ["Diagnosis"]),
    "crabs": partial(_file, "crabs", ["sp", "sex"], ("index",)),
    "wine27": partial(_file, "wine27", ["Type"]),
}
