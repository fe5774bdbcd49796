"""scikit-learn estimators. Changing one import moves a user of `sklearn.mixture.GaussianMixture` over."""

from .._extras import needs_extra

with needs_extra("sklearn", "bellmix.sklearn"):
    from ._bayesian import BayesianGaussianMixture
    from ._classifier import MixtureClassifier
    from ._families import StudentTMixture, VonMisesMixture
    from ._gaussian import GaussianMixture

__all__ = ["BayesianGaussianMixture", "GaussianMixture", "MixtureClassifier", "StudentTMixture", "VonMisesMixture"]
