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


@pytest.mark.benchmark(timer=CLOCK.read)
@pytest.mark.parametrize(
    ("table", "row"),
    [pytest.param(table, row, id=f"{table.name}-{row.name}") for table in TABLES for row in table.rows],
)
def test_row(table, row, results, request):
    result = Result(table, row, {contender.name: measure(contender, row.case) for contender in row.contenders})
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
