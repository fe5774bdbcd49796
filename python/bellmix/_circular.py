"""Distributions of an angle, in any unit."""

from ._distribution import Distribution, Fittable


class OnTurn(Distribution):
    """A distribution that lies, or may lie, on a circle."""

    __slots__ = ()

    def _turn(self) -> tuple[float, float]:
        turn = self._core.turn()
        if turn is None:
            raise AttributeError(f"this {type(self).__name__} is not a distribution of one angle")
        return turn

    @property
    def period(self) -> float:
        """The length of a turn, in the user's unit."""
        return self._turn()[0]

    @property
    def low(self) -> float:
        """Where the turn starts. Every angle returned lies in [low, low + period)."""
        return self._turn()[1]


class VonMises(OnTurn, Fittable, kind="VonMises"):
    """The von Mises law, from the uniform one at `kappa` = 0 to a point at infinity.

    `period` is 2 pi unless given. `low` is -period / 2 for `loc` <= 0, and otherwise 0, unless given.
    """

    __slots__ = ()

    def __init__(
        self, kappa: float, loc: float = 0.0, *, period: float | None = None, low: float | None = None
    ) -> None:
        super().__init__(kappa=kappa, loc=loc, period=period, low=low)

    @property
    def kappa(self) -> float:
        return float(self._parameter("kappa"))

    @property
    def loc(self) -> float:
        return float(self._parameter("loc"))
