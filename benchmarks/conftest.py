"""Collects the results of a run and reports them at its end."""

import pytest

from benchmarks.harness import report
from benchmarks.harness.result import Result
from benchmarks.harness.worker import ROOT

_RESULTS = pytest.StashKey[list[Result]]()


@pytest.fixture
def results(pytestconfig: pytest.Config) -> list[Result]:
    """The results to report."""
    return pytestconfig.stash.setdefault(_RESULTS, [])


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    """Prints the tables after that of pytest-benchmark, and writes them as JSON."""
    collected = config.stash.get(_RESULTS, [])
    for table, group in report.by_table(collected):
        terminalreporter.section(f"{table.title}, in {table.unit}")
        for line in report.as_lines(group):
            terminalreporter.line(line)
    if collected:
        report.write_json(collected, ROOT / "build" / "benchmarks.json")
