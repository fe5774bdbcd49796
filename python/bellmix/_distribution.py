"""What all distributions share: a thin, immutable wrapper of the core's."""

import math
import os
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

lazy import bellmix

from . import _arguments, _core
from ._arguments import RandomState
from ._columns import in_column_order, named_parameters
from ._core import Distribution as Core
from ._data import Array, Floats, is_lazy, read_as
from ._rows import rows_to_fit
from ._warnings import ConvergenceWarning, DegenerateFitWarning, describe_point_mass, warn, warn_of_redundant_columns
lazy from . import _dask

_NUMBERS = frozenset({float, int, type(None)})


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
        names: list[str] = []
        if not _NUMBERS.issuperset(map(type, parameters.values())):
            parameters, names = named_parameters(parameters)
        core = Core.make(self._kind, _arguments.parameters(**parameters))
        self._adopt(core.with_columns(names) if names and core.is_multivariate() else core)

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
        values = self._core.parameters()
        return f"{type(self).__name__}({', '.join(f'{name}={show(value)}' for name, value in values.items())})"

    def _cached[T](self, key: str, make: Callable[[], T]) -> T:
        """Only finished values are stored, in one step, so threads that race all get the first."""
        value: T = self._cache[key] if key in self._cache else self._cache.setdefault(key, make())
        return value

    def _parameter(self, name: str) -> Any:
        return (self._cache.get("parameters") or self._cached("parameters", self._core.parameters))[name]

    def _matrix(self, name: str) -> Array:
        """The core keeps a diagonal matrix as its diagonal."""

        def square() -> Array:
            stored: Array = self._parameter(name)
            matrix = np.diag(stored) if stored.ndim == 1 else stored
            matrix.setflags(write=False)
            return matrix

        return self._cached(name, square)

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
        if type(x) is not np.ndarray and is_lazy(x):
            return self._lazily(partial(self._evaluate, function), x)
        rows, shape = self._rows(x)
        return self._core.evaluate(function, rows).reshape(shape)[()]

    def _by_row(self, method: str, x: Any) -> Any:
        """The result of the core's method, which has one entry or one row for each row."""
        if type(x) is not np.ndarray and is_lazy(x):
            return self._lazily(partial(self._by_row, method), x)
        rows, shape = self._rows(x)
        result = getattr(self._core, method)(rows)
        result = result[0] if type(result) is tuple else result
        return result.reshape(shape + result.shape[1:])[()]

    def _lazily(self, method: Callable[[Any], Any], x: Any) -> Any:
        width = self._core.dimension() if self._core.is_multivariate() else None
        return _dask.scored(method, x, self._core.columns(), width)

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
    def fit(cls, X: ArrayLike, *, sample_weight: ArrayLike | None = None, **held: Any) -> Self:
        """The maximum-likelihood distribution. A parameter passed by name is held at that value.

        A circular class also takes `period` and `low` here, and a t law `df=(low, high)` to bound its estimate.
        """
        rows, names, weights, _ = rows_to_fit(X, sample_weight)
        width = rows.shape[1] if len(rows.shape) == 2 else 1
        held = {name: in_column_order(value, names, width, name) for name, value in held.items()}
        core, reason, collapsed, redundant, masses = _core.fit_distribution(
            cls._kind, rows, _arguments.parameters(**held), weights, names
        )
        warn_of_redundant_columns(redundant, names)
        if collapsed:
            places = ", ".join(
                describe_point_mass(j, value, names, core.is_multivariate()) for _, j, value in masses[:8]
            )
            message = (
                f"the {cls._kind} shrank onto tied values ({places or 'in X'}), where its likelihood has no maximum"
            )
            warn(message, DegenerateFitWarning)
        elif reason == "max_iter" or (reason == "stalled" and not redundant):
            warn(f"the {cls._kind} fit did not converge", ConvergenceWarning)
        return wrap_as(cls, core)


def wrap_as[D: Distribution](cls: type[D], core: Core) -> D:
    distribution = object.__new__(cls)
    distribution._adopt(core)
    return distribution


def wrap(core: Core) -> Distribution:
    kind = core.kind()
    # Under lazy imports a class registers on its first use, which asking the package for it brings about.
    return wrap_as(Distribution._classes.get(kind) or getattr(bellmix, kind), core)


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
