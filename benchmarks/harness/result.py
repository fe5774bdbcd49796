"""What the outcomes of a row amount to."""

import itertools
import math
from dataclasses import dataclass

from benchmarks.harness.spec import Contender, Measurement, Row, Table
from benchmarks.harness.worker import Failure, Outcome

_NOISE = 1.5  # a shared machine's speed drifts this much within seconds


@dataclass(frozen=True)
class Result:
    """The outcomes of one row, by the name of the contender."""

    table: Table
    row: Row
    outcomes: dict[str, Outcome]

    def cost(self, contender: Contender) -> float | None:
        """A contender's cost in the table's unit, if it ran."""
        outcome = self.outcomes[contender.name]
        return outcome.cost / self.table.scale if isinstance(outcome, Measurement) else None

    @property
    def ratio(self) -> float | None:
        """The cost of the fastest ranked peer over ours."""
        ours = self.cost(self.row.ours)
        peers = [cost for peer in self.row.peers if peer.ranked and (cost := self.cost(peer)) is not None]
        return min(peers) / ours if ours and peers else None

    @property
    def met(self) -> bool | None:
        """Whether the target was met, if that is known."""
        if self.row.target is None:
            return None
        if self.row.peers:
            return None if self.ratio is None else self.ratio >= self.row.target
        ours = self.cost(self.row.ours)
        return None if ours is None else ours < self.row.target

    @property
    def is_close(self) -> bool:
        """Whether noise could move the ratio across its target, from either side."""
        return bool(self.ratio and self.row.target and 1 / _NOISE < self.ratio / self.row.target < _NOISE)

    def with_best_of(self, other: Result) -> Result:
        """Each contender's lower cost in two rounds in which all agreed."""

        def lower(contender: Contender) -> Outcome:
            return min(self, other, key=lambda result: result.cost(contender) or math.inf).outcomes[contender.name]

        return Result(self.table, self.row, {contender.name: lower(contender) for contender in self.row.contenders})

    @property
    def errors(self) -> list[str]:
        """A message for each crash, and for each check value that is not finite or disagrees with another."""
        errors, checks = [], []
        for contender in self.row.contenders:
            outcome = self.outcomes[contender.name]
            if isinstance(outcome, Failure):
                errors.append(f"{contender.name} failed with {outcome.output}")
            elif outcome is not None and not math.isfinite(outcome.check):
                errors.append(f"{contender.name} computed {outcome.check}")
            elif outcome is not None:
                checks.append((contender, outcome.check))
        for (first, a), (second, b) in itertools.combinations(checks, 2):
            miss = (b - a) * (first is self.row.ours) if self.row.higher_is_right else abs(a - b)
            if miss > first.tolerance + second.tolerance:
                errors.append(f"{first.name} computed {a!r}, but {second.name} computed {b!r}")
        return errors
