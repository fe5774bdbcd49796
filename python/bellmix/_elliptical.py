"""Gaussian and Student's t distributions."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _core
from ._columns import in_row_order, named_parameters
from ._data import Array
from ._distribution import Fittable, wrap_as
from ._multivariate import Elliptic
from ._univariate import OnLine


class _LocationScale(OnLine, Fittable):
    __slots__ = ()

    @property
    def loc(self) -> float:
        return float(self._parameter("loc"))

    @property
    def scale(self) -> float:
        return float(self._parameter("scale"))


class Normal(_LocationScale, kind="Normal"):
    """The Gaussian, with mean `loc` and standard deviation `scale`."""

    __slots__ = ()

    def __init__(self, loc: float = 0.0, scale: float = 1.0) -> None:
        super().__init__(loc=loc, scale=scale)


class StudentT(_LocationScale, kind="StudentT"):
    """Student's t. `df` is any positive number, and infinity gives the Gaussian."""

    __slots__ = ()

    def __init__(self, df: float, loc: float = 0.0, scale: float = 1.0) -> None:
        super().__init__(df=df, loc=loc, scale=scale)

    @classmethod
    def from_gamma(cls, loc: float, a: float, b: float) -> Self:
        """The Gaussian whose precision is Gamma(a, rate b), with the precision integrated out."""
        numbers = (_arguments.number(value, name) for name, value in {"loc": loc, "a": a, "b": b}.items())
        return wrap_as(cls, _core.Distribution.from_gamma(*numbers))

    @property
    def precision(self) -> float:
        """1 / scale^2."""
        return 1 / self.scale / self.scale

    @property
    def df(self) -> float:
        return float(self._parameter("df"))


class _Multivariate(Elliptic, Fittable):
    __slots__ = ()

    def squared_mahalanobis(self, X: ArrayLike) -> Any:
        """The squared distance of each row's observed cells from `loc`, under `cov` or `shape`."""
        return self._by_row("squared_mahalanobis", X)

    @property
    def precision(self) -> Array:
        """The inverse of `cov` or `shape`."""
        return self._core.precision().reshape(self._core.dimension(), -1)

    @property
    def loc(self) -> Array:
        return np.asarray(self._parameter("loc"))


class MultivariateNormal(_Multivariate, kind="MultivariateNormal"):
    """The multivariate Gaussian. `cov` is a symmetric, positive definite matrix, or the diagonal of one."""

    __slots__ = ()

    def __init__(self, loc: ArrayLike, cov: ArrayLike) -> None:
        super().__init__(loc=loc, cov=cov)

    @property
    def cov(self) -> Array:
        return self._matrix("cov")


class MultivariateT(_Multivariate, kind="MultivariateT"):
    """The multivariate t. `shape` is the scale matrix, as in SciPy: the covariance is df / (df - 2) times it."""

    __slots__ = ()

    def __init__(self, loc: ArrayLike, shape: ArrayLike, df: float) -> None:
        super().__init__(loc=loc, shape=shape, df=df)

    @property
    def shape(self) -> Array:
        return self._matrix("shape")

    @property
    def df(self) -> float:
        return float(self._parameter("df"))


class _LowRank(_Multivariate):
    """Keeps no d x d array, unless it is asked for one."""

    __slots__ = ()

    def _make(self, loadings: ArrayLike, **others: Any) -> None:
        """Loadings have a row for each column, and so are matched to labelled parameters by their index."""
        others, names = named_parameters(others)
        loadings = in_row_order(loadings, names, "loadings")
        core = _core.Distribution.make(self._kind, _arguments.parameters(loadings=loadings, **others))
        self._adopt(core.with_columns(names))

    def _matrix(self, name: str) -> Array:
        def whole() -> Array:
            matrix = _core.Distribution.make("FactorNormal", self._gaussian_parameters()).covariance()
            matrix.setflags(write=False)
            return matrix.reshape(len(self.noise), -1)

        return self._cached("matrix", whole)

    def _gaussian_parameters(self) -> dict[str, Array]:
        return {"loc": self.loc, "loadings": self.loadings, "noise": self.noise}

    @property
    def precision(self) -> Array:
        """The inverse of `cov` or `shape`."""
        return MultivariateNormal(self.loc, self._matrix("cov")).precision

    @property
    def loadings(self) -> Array:
        """Shape (d, rank). Any rotation of its columns gives the same law."""
        return np.asarray(self._parameter("loadings"))

    @property
    def noise(self) -> Array:
        """The variance of each column that the factors leave."""
        return np.asarray(self._parameter("noise"))


class FactorNormal(_LowRank, MultivariateNormal, kind="FactorNormal"):
    """The multivariate Gaussian with `cov = loadings @ loadings.T + diag(noise)`. Its `fit` needs `rank=`."""

    __slots__ = ()

    def __init__(self, loc: ArrayLike, loadings: ArrayLike, noise: ArrayLike) -> None:
        self._make(loadings, loc=loc, noise=noise)


class FactorT(_LowRank, MultivariateT, kind="FactorT"):
    """The multivariate t with `shape = loadings @ loadings.T + diag(noise)`. Its `fit` needs `rank=`."""

    __slots__ = ()

    def __init__(self, loc: ArrayLike, loadings: ArrayLike, noise: ArrayLike, df: float) -> None:
        self._make(loadings, loc=loc, noise=noise, df=df)
