"""Presents results as text and as JSON."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean

from benchmarks.harness.result import Result
from benchmarks.harness.spec import Contender, Measurement, Table
from benchmarks.harness.worker import THREADS, Failure


def by_table(results: Sequence[Result]) -> Iterator[tuple[Table, list[Result]]]:
    """Groups results by table, in order of appearance."""
    for name, table in {result.table.name: result.table for result in results}.items():
        yield table, [result for result in results if result.table.name == name]


def as_lines(results: Sequence[Result]) -> list[str]:
    """Lays out the results of one table."""
    names = list(dict.fromkeys(contender.name for result in results for contender in result.row.contenders))
    grid = [["", *names, "ratio", "target", ""]]
    for result in results:
        row = result.row
        cells = {contender.name: _cell(result, contender) for contender in row.contenders}
        target = times(row.target) if row.peers else f"< {row.target:g}"
        verdict = "ERROR" if result.errors else {True: "met", False: "missed", None: ""}[result.met]
        grid.append([row.name, *(cells.get(name, "") for name in names), times(result.ratio), target, verdict])
    if means := _geometric_means(results):
        grid.append(["geometric mean", *[""] * len(names), times(means["ratio"]), times(means["target"]), ""])

    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=False)]).rstrip()
        for row in grid
    ]
    if not all(peer.ranked for result in results for peer in result.row.peers):
        lines.append("The ratio is to the fastest peer that is not in brackets.")
    return lines


def write_json(results: Sequence[Result], path: Path) -> None:
    """Writes the results of all tables, with costs in each table's unit."""
    tables = {
        table.name: {
            "title": table.title,
            "unit": table.unit,
            "whole": len(group) == len(table.rows),
            "geometric_mean": _geometric_means(group),
            "rows": {result.row.name: as_record(result) for result in group},
        }
        for table, group in by_table(results)
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"threads": THREADS, "tables": tables}, indent=2) + "\n")


def as_record(result: Result) -> dict[str, object]:
    """Turns a result into plain data, in which a contender that did not run has a null cost."""
    contenders = {}
    for contender in result.row.contenders:
        outcome = result.outcomes[contender.name]
        check = outcome.check if isinstance(outcome, Measurement) else None
        contenders[contender.name] = {"cost": result.cost(contender), "check": check, "ranked": contender.ranked}
    return {
        "contenders": contenders,
        "ratio": result.ratio,
        "target": result.row.target,
        "met": result.met,
        "errors": result.errors,
    }


def _geometric_means(results: Sequence[Result]) -> dict[str, float | None] | None:
    ratios = [result.ratio for result in results if result.ratio is not None]
    return {"ratio": geometric_mean(ratios), "target": results[0].table.mean_target} if ratios else None


def _cell(result: Result, contender: Contender) -> str:
    cost = result.cost(contender)
    if cost is None:
        return "failed" if isinstance(result.outcomes[contender.name], Failure) else "not installed"
    return number(cost) if contender.ranked else f"({number(cost)})"


def number(value: float) -> str:
    """Three digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def times(ratio: float | None) -> str:
    """A ratio, if there is one."""
    return "" if ratio is None else f"{number(ratio)}x"
