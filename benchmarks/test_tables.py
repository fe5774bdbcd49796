"""One test a row. A crash or a wrong result fails it, and a missed target does not."""

import pytest

from benchmarks.harness.report import as_record
from benchmarks.harness.result import Result
from benchmarks.harness.worker import measure
from benchmarks.tables import TABLES


class ReportedClock:
    """Shows pytest-benchmark the time that a worker measured, rather than the worker's lifetime."""

    def __init__(self):
        self.now = 0.0

    def read(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


CLOCK = ReportedClock()
ROUNDS = 5


def one_round(table, row):
    return Result(table, row, {contender.name: measure(contender, row.case) for contender in row.contenders})


def best_of_rounds(table, row):
    """A row near its target is run several times, with the contenders taking turns."""
    result = one_round(table, row)
    for _ in range(ROUNDS - 1 if result.is_close and not result.errors else 0):
        again = one_round(table, row)
        if again.errors:
            return again
        result = result.with_best_of(again)
    return result


@pytest.mark.benchmark(timer=CLOCK.read)
@pytest.mark.parametrize(
    ("table", "row"),
    [pytest.param(table, row, id=f"{table.name}-{row.name}") for table in TABLES for row in table.rows],
)
def test_row(table, row, results, request):
    result = best_of_rounds(table, row)
    results.append(result)
    if result.errors:
        pytest.fail("\n".join(result.errors), pytrace=False)
    ours = result.outcomes[row.ours.name]
    if ours is None:
        pytest.skip(f"{row.ours.name} is not installed")
    if table.unit != "MB":
        benchmark = request.getfixturevalue("benchmark")
        benchmark.group = table.title
        benchmark.extra_info.update(as_record(result))
        benchmark.pedantic(CLOCK.advance, args=(ours.cost,))
