"""The types that tables of benchmarks are written in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


class NotInstalledError(Exception):
    """Raised by a contender that this machine cannot run."""


@dataclass(frozen=True)
class Measurement:
    """A cost, in seconds or in bytes, and a number on which all contenders of a row must agree."""

    cost: float
    check: float


@dataclass(frozen=True)
class Contender:
    """One way to do the work of a row.

    Attributes:
        name: The heading of its column.
        run: Takes the row's case. It is pickled, so it is a module-level function or a `functools.partial` of one.
        requires: The top-level module without which it counts as not installed.
        tolerance: How far its check value may lie from the exact one.
        ranked: Whether it can count as the fastest peer.
    """

    name: str
    run: Callable[[Any], Measurement]
    requires: str | None = None
    tolerance: float = 1e-9
    ranked: bool = True


@dataclass(frozen=True)
class Row:
    """One piece of work.

    Attributes:
        name: Its label, and the end of its test's id.
        case: A picklable description of the work, passed to each contender.
        target: The least ratio of the fastest peer's cost to ours or, without peers, a limit in the table's unit.
            None where only the table's mean has one.
        ours: The contender that the target applies to.
        peers: What it is compared with, which may be another of our own paths.
        higher_is_right: The check values are likelihoods, and ours need only be no lower than the others.
    """

    name: str
    case: object
    target: float | None
    ours: Contender
    peers: tuple[Contender, ...] = ()
    higher_is_right: bool = False

    @property
    def contenders(self) -> tuple[Contender, ...]:
        """Ours, then the peers."""
        return (self.ours, *self.peers)


@dataclass(frozen=True)
class Table:
    """Rows that share a unit and a geometric mean. The name begins the ids of their tests."""

    name: str
    title: str
    unit: Literal["ms", "us", "ns", "MB"]
    rows: tuple[Row, ...]
    mean_target: float | None = None

    @property
    def scale(self) -> float:
        """The seconds or bytes in one unit."""
        return {"ms": 1e-3, "us": 1e-6, "ns": 1e-9, "MB": 1e6}[self.unit]
