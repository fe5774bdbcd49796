"""Questions to a distribution of several columns. A column is an index or, after a fit to a frame, a name."""

from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from ._columns import by_column, column, labels_to_match
from ._data import in_memory, is_lazy, read, with_columns_replaced
from ._distribution import Distribution, wrap


class Joint(Distribution):
    """A distribution whose columns have marginal and conditional laws."""

    __slots__ = ()

    def _by_index(self, given: Any, name: str) -> dict[int, float]:
        return by_column(given, self._core.columns(), self._core.dimension(), name)

    def marginal(self, columns: int | str | Iterable[int | str]) -> Any:
        """The law of some columns, in the order given. One column gives a univariate law."""
        keys = columns if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
        names, width = self._core.columns(), self._core.dimension()
        return wrap(self._core.marginal([column(key, names, width) for key in keys]))

    def conditional(self, given: Mapping[Any, float]) -> Any:
        """The law of the other columns, given `{column: value}`."""
        return wrap(self._core.conditional(self._by_index(given, "given")))

    def impute(self, X: ArrayLike) -> Any:
        """A copy of X whose missing cells hold their conditional means. A pandas, Polars or Dask frame stays one."""
        if is_lazy(X):
            return self._lazily(self.impute, X)
        rows, shape = self._rows(X)
        filled = self._core.impute(rows)
        frame = with_columns_replaced(X, self._core.columns(), filled)
        return self._shaped_rows(filled, shape) if frame is None else frame


class Elliptic(Joint):
    """A Gaussian or t law, or a mixture that may consist of them."""

    __slots__ = ()

    def project(self, a: ArrayLike | Mapping[Any, float]) -> Any:
        """The univariate law of a . x, with `a` a vector or `{column: weight}`."""
        a = in_memory(a)
        if labels_to_match(a, self._core.columns(), "a") is None:
            return wrap(self._core.project(read(a, "a")[0].ravel().tolist()))
        weights = self._by_index(a, "a")
        return wrap(self._core.project([weights.get(j, 0.0) for j in range(self._core.dimension())]))

    def outlier_pvalue(self, X: ArrayLike) -> Any:
        """The chi-square or F tail of each row's distance to its likeliest Gaussian or t component."""
        return self._by_row("outlier_pvalue", X)
