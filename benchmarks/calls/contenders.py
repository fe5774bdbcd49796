"""Contenders that time one Python expression. The check value is the mean of its result."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness.spec import Contender, Measurement
from benchmarks.harness.timing import best_time

_IMPORTS = {
    "bellmix": "import bellmix as bm",
    "scipy": "from scipy import special, stats\nfrom scipy.optimize import elementwise",
    "torch": "import torch\nfrom torch import distributions",
    "sklearn": "from sklearn import mixture",
    "numpy": "",
}


@dataclass(frozen=True)
class Inputs:
    """Statements that make a row's inputs from `rng`, and the number of items that a call handles."""

    setup: str
    items: int = 1


def _time(library: str, expression: str, setup: str, share: float, inputs: Inputs) -> Measurement:
    names: dict[str, Any] = {"np": np, "rng": np.random.default_rng(0)}
    exec("\n".join([_IMPORTS[library], inputs.setup, setup]), names)
    seconds, result = best_time(eval(f"lambda: {expression}", names))
    return Measurement(seconds / (inputs.items * share), float(np.mean(np.asarray(result, dtype=float))))


def by(
    library: str, expression: str, setup: str = "", tolerance: float = 1e-9, share: float = 1, name: str = ""
) -> Contender:
    """`share` is the part of the items that a slow peer is given."""
    title = name or {"scipy": "SciPy", "torch": "PyTorch", "sklearn": "scikit-learn", "numpy": "NumPy"}.get(
        library, library
    )
    return Contender(title, partial(_time, library, expression, setup, share), library, tolerance)
