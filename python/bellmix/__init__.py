"""Gaussian, Student's t and circular distributions, and their mixtures."""

import importlib
from typing import Any

from . import datasets, special
from ._circular import ProjectedNormal, VonMises, VonMisesFisher, WrappedNormal
from ._core import NumericalError, __version__, build_info
from ._distribution import Distribution, load
from ._elliptical import FactorNormal, FactorT, MultivariateNormal, MultivariateT, Normal, StudentT
from ._fitting import fit_mixture
from ._groups import MixtureFits, fit_mixtures
from ._mixture import Mixture
from ._product import Bernoulli, Product, Uniform
from ._results import MixtureFit, Progress, Selection
from ._selection import select_mixture
from ._summaries import circmean, circstd, circular_histogram, circvar, resultant_length
from ._warnings import ConvergenceWarning, DegenerateFitWarning

__all__ = [
    "Bernoulli",
    "ConvergenceWarning",
    "DegenerateFitWarning",
    "Distribution",
    "FactorNormal",
    "FactorT",
    "Mixture",
    "MixtureFit",
    "MixtureFits",
    "MultivariateNormal",
    "MultivariateT",
    "Normal",
    "NumericalError",
    "Product",
    "Progress",
    "ProjectedNormal",
    "Selection",
    "StudentT",
    "Uniform",
    "VonMises",
    "VonMisesFisher",
    "WrappedNormal",
    "__version__",
    "build_info",
    "circmean",
    "circstd",
    "circular_histogram",
    "circvar",
    "datasets",
    "fit_mixture",
    "fit_mixtures",
    "load",
    "resultant_length",
    "select_mixture",
    "special",
]

# A class registers its kind when its module runs, and `load` and fits need them all, even with PYTHON_LAZY_IMPORTS=all.
for _name in __all__:
    getattr(importlib.import_module(__name__), _name)


def __getattr__(name: str) -> Any:
    """Imports the modules that need an extra on first use. A `lazy import` would break `help` without the extra."""
    if name in ("plot", "sklearn"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
