"""Gaussian, Student's t and circular distributions, and their mixtures."""

from . import datasets, special
from ._circular import ProjectedNormal, VonMises, VonMisesFisher, WrappedNormal
from ._core import build_info
from ._distribution import Distribution
from ._elliptical import MultivariateNormal, MultivariateT, Normal, StudentT
from ._fitting import fit_mixture, select_mixture
from ._mixture import Mixture
from ._product import Bernoulli, Product, Uniform
from ._results import MixtureFit, Progress, Selection
from ._summaries import circmean, circstd, circular_histogram, circvar, resultant_length
from ._warnings import ConvergenceWarning, DegenerateFitWarning

__all__ = [
    "Bernoulli",
    "ConvergenceWarning",
    "DegenerateFitWarning",
    "Distribution",
    "Mixture",
    "MixtureFit",
    "MultivariateNormal",
    "MultivariateT",
    "Normal",
    "Product",
    "Progress",
    "ProjectedNormal",
    "Selection",
    "StudentT",
    "Uniform",
    "VonMises",
    "VonMisesFisher",
    "WrappedNormal",
    "build_info",
    "circmean",
    "circstd",
    "circular_histogram",
    "circvar",
    "datasets",
    "fit_mixture",
    "resultant_length",
    "select_mixture",
    "special",
]
