"""Mixtures of distributions."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _core
from ._arguments import RandomState
from ._columns import column as index_of
from ._data import Array, axis_labels, in_memory, real_array
from ._distribution import Distribution, core_of, show, wrap, wrap_as
from ._multivariate import Elliptic
from ._univariate import OnLine, OnTurn


class Mixture(OnLine, OnTurn, Elliptic, kind="Mixture"):
    """A weighted sum of distributions over one space, of any mix of classes. The weights sum to 1."""

    __slots__ = ()

    def __init__(self, components: Iterable[Distribution], weights: ArrayLike) -> None:
        if not isinstance(components, Iterable):
            raise TypeError(f"components must be a sequence of distributions, but is a {type(components).__name__}")
        cores = [core_of(component, f"component {k}") for k, component in enumerate(components)]
        weights = in_memory(weights)
        shares = real_array(weights, "weights")
        index = axis_labels(weights, 0)
        if index is not None and set(index) == set(range(len(cores))) and not index.is_monotonic_increasing:
            raise ValueError(
                f"weights are numbered {list(index)}, as value_counts() leaves them. Pass their sort_index() to match "
                "components by number, or their to_numpy() to match by position"
            )
        if shares.ndim != 1:
            raise ValueError(f"weights must have one entry for each component, but has shape {shares.shape}")
        self._adopt(_core.Distribution.mixture(cores, shares.tolist()))

    def __getstate__(self) -> Any:
        return self.components, self.weights

    def __setstate__(self, state: Any) -> None:
        Mixture.__init__(self, *state)

    def __repr__(self) -> str:
        return f"Mixture({list(self.components)}, weights={show(self.weights)})"

    @property
    def components(self) -> tuple[Any, ...]:
        return self._cached("components", lambda: tuple(wrap(core) for core in self._core.components()))

    @property
    def weights(self) -> Array:
        return np.asarray(self._parameter("weights"))

    def sorted(self, column: int | str = 0) -> Mixture:
        """The same mixture, with its components by rising location in one column. A background stays last."""
        return wrap_as(Mixture, self._core.sorted(index_of(column, self._core.columns(), self._core.dimension())))

    def responsibilities(self, X: ArrayLike) -> Any:
        """The posterior probability of each component, on a new last axis."""
        return self._by_row("responsibilities", X)

    def predict(self, X: ArrayLike) -> Any:
        """The index of each row's likeliest component."""
        return self._by_row("predict", X)

    def rvs(
        self, size: int | tuple[int, ...] | None = None, random_state: RandomState = None, return_labels: bool = False
    ) -> Any:
        """Random draws and, with `return_labels`, the component that each came from."""
        if not return_labels:
            return super().rvs(size, random_state)
        shape = _arguments.shape(size)
        draws, labels = self._core.labelled_rvs(math.prod(shape), _arguments.seed(random_state))
        return self._shaped_rows(draws, shape), labels.reshape(shape)[()]
