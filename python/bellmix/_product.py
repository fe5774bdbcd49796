"""Distributions whose columns, or groups of columns, are independent."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from . import _arguments, _core
from ._distribution import Distribution, Fittable, Single, core_of, wrap
from ._multivariate import Joint
from ._univariate import OnLine, OnTurn


class Product(Joint, Single, kind="Product"):
    """Independent groups of columns. `parts` is a sequence of `(columns, distribution)`.

    The columns are indices that cover 0 to d - 1 between them, or else all names, which then come in their order.
    """

    __slots__ = ()

    def __init__(self, parts: Iterable[tuple[Any, Distribution]]) -> None:
        try:
            pairs = [
                (list(keys) if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys], law)
                for keys, law in parts
            ]
        except TypeError, ValueError:
            raise TypeError("parts must be a sequence of (columns, distribution) pairs") from None
        every = [key for keys, _ in pairs for key in keys]
        names = every if all(isinstance(key, str) for key in every) else []
        if repeated := [name for name, times in Counter(names).items() if times > 1]:
            raise ValueError(f"parts name the column {repeated[0]!r} twice")
        places = {name: j for j, name in enumerate(names)}
        cores = []
        for i, (keys, law) in enumerate(pairs):
            core = core_of(law, f"part {i}")
            if names:
                # A part that knows these columns keeps them by name.
                columns = [places[key] for key in (core.columns() if set(core.columns()) == set(keys) else keys)]
            else:
                columns = [_arguments.count(key, f"a column of part {i}") for key in keys]
            cores.append((columns, core))
        self._adopt(_core.Distribution.product(cores).with_columns(names))

    def __getstate__(self) -> Any:
        return self.parts, self._core.columns()

    def __setstate__(self, state: Any) -> None:
        Product.__init__(self, state[0])
        self._adopt(self._core.with_columns(state[1]))

    def __repr__(self) -> str:
        return f"Product({list(self.parts)})"

    @property
    def parts(self) -> tuple[tuple[tuple[int, ...], Any], ...]:
        return tuple((tuple(columns), wrap(core)) for columns, core in self._core.parts())


class Uniform(OnLine, OnTurn, Joint, Fittable, kind="Uniform"):
    """The uniform law on an interval, or on a box if given vectors. Beside circular components it spans their turn."""

    __slots__ = ()

    def __init__(self, *, low: ArrayLike, high: ArrayLike) -> None:
        super().__init__(low=low, high=high)

    @property
    def low(self) -> Any:
        return self._parameter("low")

    @property
    def high(self) -> Any:
        return self._parameter("high")


class Bernoulli(Joint, Fittable, kind="Bernoulli"):
    """Independent binary columns, each 1 with its own probability. `pdf` is the probability of a row."""

    __slots__ = ()

    def __init__(self, p: ArrayLike) -> None:
        super().__init__(p=p)

    @property
    def p(self) -> Any:
        return self._parameter("p")
