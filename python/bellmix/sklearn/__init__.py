"""scikit-learn estimators. Changing one import moves a user of `sklearn.mixture.GaussianMixture` over."""

from .._extras import needs_extra

with needs_extra("sklearn", "bellmix.sklearn"):
    from ._families import StudentTMixture, VonMisesMixture
    from ._gaussian import GaussianMixture

__all__ = ["GaussianMixture", "StudentTMixture", "VonMisesMixture"]
