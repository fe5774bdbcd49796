"""What all distributions share: a thin, immutable wrapper of the core's."""

import math
import os
from collections.abc import Callable
from typing import Any, ClassVar, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _core
from ._arguments import RandomState
from ._core import Distribution as Core
from ._data import Array, Floats, read_as, read_rows
from ._warnings import ConvergenceWarning, DegenerateFitWarning, warn, warn_of_redundant_columns

Self = TypeVar("Self", bound="Distribution")
FittedSelf = TypeVar("FittedSelf", bound="Fittable")


class Distribution:
    """The base of every distribution. Immutable and picklable."""

    __slots__ = ("_cache", "_core")
    _core: Core
    _cache: dict[str, Any]
    _kind: ClassVar[str]
    _classes: ClassVar[dict[str, type[Distribution]]] = {}

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls._kind = kind
            cls._classes[kind] = cls

    def __init__(self, **parameters: Any) -> None:
        self._adopt(Core.make(self._kind, _arguments.parameters(**parameters)))

    def _adopt(self, core: Core) -> None:
        object.__setattr__(self, "_core", core)
        object.__setattr__(self, "_cache", {})

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is immutable: make a new one to change {name}")

    def __getstate__(self) -> Any:
        return self._core.parameters(), self._core.columns()

    def __setstate__(self, state: Any) -> None:
        self._adopt(Core.make(self._kind, state[0]).with_columns(state[1]))

    def __repr__(self) -> str:
        values = {name: self._parameter(name) for name in self._core.parameters()}
        return f"{type(self).__name__}({', '.join(f'{name}={show(value)}' for name, value in values.items())})"

    def _parameter(self, name: str) -> Any:
        if name not in self._cache:
            self._cache.update(self._core.parameters())
            for matrix in "cov", "shape":  # the core keeps a diagonal matrix as its diagonal
                if np.ndim(self._cache.get(matrix, 0)) == 1:
                    self._cache[matrix] = np.diag(self._cache[matrix])
                    self._cache[matrix].setflags(write=False)
        return self._cache[name]

    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names of the columns, if the distribution was fitted to a frame."""
        return tuple(self._core.columns()) or None

    def _rows(self, x: Any) -> tuple[Floats, tuple[int, ...]]:
        """x as the rows that the core takes, and the shape that a result for each row should have."""
        multivariate = self._core.is_multivariate()
        array = read_as(x, self._core.columns(), multivariate)
        if not multivariate:
            return array.reshape(-1), array.shape
        width = self._core.dimension()
        if array.shape[-1:] != (width,):
            raise ValueError(f"X must have {width} columns on its last axis, but has shape {array.shape}")
        return array.reshape(-1, width), array.shape[:-1]

    def _evaluate(self, function: int, x: Any) -> Any:
        if type(x) in (float, int, np.float64):
            return np.float64(self._core.at(function, float(x)))
        rows, shape = self._rows(x)
        return self._core.evaluate(function, rows).reshape(shape)[()]

    def _by_row(self, method: Callable[[Floats], Any], x: Any) -> Any:
        rows, shape = self._rows(x)
        return method(rows).reshape(shape)[()]

    def pdf(self, x: ArrayLike) -> Any:
        """The density at each value, or at each row of a multivariate x."""
        return self._evaluate(_core.PDF, x)

    def logpdf(self, x: ArrayLike) -> Any:
        """The log of the density, accurate where the density itself underflows."""
        return self._evaluate(_core.LOGPDF, x)

    def _by_column(self, values: Array) -> Any:
        return values if self._core.is_multivariate() else values[0]

    def mean(self) -> Any:
        """NaN if it does not exist. For an angle, the mean direction."""
        return self._by_column(self._core.mean())

    def var(self) -> Any:
        """The variance of each column: infinite if it diverges, and NaN without a mean. For an angle, 1 - R."""
        return self._by_column(self._core.variance())

    def std(self) -> Any:
        """The standard deviation of each column. For an angle, sqrt(-2 log R) in the user's unit."""
        return self._by_column(self._core.standard_deviation())

    def covariance(self) -> Array:
        """The covariance matrix."""
        return self._core.covariance().reshape(self._core.dimension(), -1)

    def _shaped_rows(self, draws: Array, shape: tuple[int, ...]) -> Any:
        return draws.reshape(shape + draws.shape[1:] if self._core.is_multivariate() else shape)[()]

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: RandomState = None) -> Any:
        """Random draws of shape `size`, plus `(d,)` if multivariate."""
        shape = _arguments.shape(size)
        return self._shaped_rows(self._core.rvs(math.prod(shape), _arguments.seed(random_state)), shape)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the distribution as JSON, exact to the bit. A failure leaves any old file whole."""
        _core.save(self._core, os.fspath(path))


class Single(Distribution):
    """A distribution that is not a mixture."""

    __slots__ = ()

    def mode(self) -> Any:
        """Where the density is highest."""
        return self._by_column(self._core.mode())

    def entropy(self) -> float:
        """In nats."""
        return np.float64(self._core.entropy())


class Fittable(Single):
    """A distribution with a maximum-likelihood fit."""

    __slots__ = ()

    @classmethod
    def fit(cls: type[FittedSelf], X: ArrayLike, *, sample_weight: ArrayLike | None = None, **held: Any) -> FittedSelf:
        """The maximum-likelihood distribution. A parameter passed by name is held at that value.

        A circular class also takes `period` and `low` here.
        """
        rows, names = read_rows(X)
        width = rows.shape[1] if rows.ndim == 2 else 1
        held = {name: _arguments.in_column_order(value, names, width, name) for name, value in held.items()}
        core, converged, collapsed, redundant = _core.fit_distribution(
            cls._kind, rows, _arguments.parameters(**held), _arguments.row_weights(sample_weight), names
        )
        warn_of_redundant_columns(redundant, names)
        if collapsed:
            message = f"the {cls._kind} shrank onto tied values of X, where its likelihood has no maximum"
            warn(message, DegenerateFitWarning)
        elif not converged:
            warn(f"the {cls._kind} fit did not converge", ConvergenceWarning)
        return wrap_as(cls, core)


def wrap_as[Self: "Distribution"](cls: type[Self], core: Core) -> Self:
    distribution = object.__new__(cls)
    distribution._adopt(core)
    return distribution


def wrap(core: Core) -> Distribution:
    return wrap_as(Distribution._classes[core.kind()], core)


def load(path: str | os.PathLike[str]) -> Any:
    """Reads a distribution that `save` wrote, in Python or in C++."""
    return wrap(_core.load(os.fspath(path)))


def core_of(distribution: object, name: str) -> Core:
    if not isinstance(distribution, Distribution):
        raise TypeError(f"{name} must be a bellmix distribution, but is a {type(distribution).__name__}")
    return distribution._core


def show(value: Any) -> str:
    """A parameter on one line, to six digits."""
    if not isinstance(value, np.ndarray):
        return f"{value:.6g}"
    return "[" + ", ".join([show(entry) for entry in value[:8]] + ["..."] * (len(value) > 8)) + "]"
