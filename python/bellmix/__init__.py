"""Gaussian, Student's t and circular distributions, and their mixtures."""

from . import datasets, special
from ._circular import VonMises
from ._core import build_info
from ._distribution import Distribution
from ._elliptical import MultivariateNormal, MultivariateT, Normal, StudentT
from ._fitting import fit_mixture, select_mixture
from ._mixture import Mixture
from ._results import MixtureFit, Progress, Selection
from ._warnings import ConvergenceWarning, DegenerateFitWarning

__all__ = [
    "ConvergenceWarning",
    "DegenerateFitWarning",
    "Distribution",
    "Mixture",
    "MixtureFit",
    "MultivariateNormal",
    "MultivariateT",
    "Normal",
    "Progress",
    "Selection",
    "StudentT",
    "VonMises",
    "build_info",
    "datasets",
    "fit_mixture",
    "select_mixture",
    "special",
]
