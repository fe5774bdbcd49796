"""Puts the last run's whole tables and chart into a copy of docs/performance.md:

`python -m benchmarks.page [folder]`."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from benchmarks.harness.report import number, times
from benchmarks.harness.worker import ROOT

Record = dict[str, Any]


def _costs(row: Record) -> tuple[float, str, float | None]:
    """Our cost, and the name and cost of the fastest ranked peer."""
    ours, *peers = row["contenders"].items()
    ranked = [(peer["cost"], name) for name, peer in peers if peer["ranked"] and peer["cost"] is not None]
    cost, name = min(ranked, default=(None, ""))
    return ours[1]["cost"], name, cost


def _markdown(table: Record) -> str:
    lines = [f"| {table['unit']} | bellmix | compared with | | ratio | target |", "|---|--:|---|--:|--:|--:|"]
    for name, row in table["rows"].items():
        ours, peer, theirs = _costs(row)
        target = times(row["target"]) if peer else f"under {row['target']:g}"
        target += " (missed)" if row["met"] is False else ""
        costs = ["" if cost is None else number(cost) for cost in (ours, theirs)]
        lines.append(f"| {name} | {costs[0]} | {peer} | {costs[1]} | {times(row['ratio'])} | {target} |")
    if mean := table["geometric_mean"]:
        lines.append(f"| geometric mean | | | | {times(mean['ratio'])} | {times(mean['target'])} |")
    return "\n".join(lines)


def _draw(table: Record, path: Path) -> None:
    """One line for each problem, with every peer's time as a multiple of ours."""
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    points: dict[str, list[tuple[float, int]]] = {}
    for line, row in enumerate(table["rows"].values()):
        ours, *peers = row["contenders"].items()
        for name, peer in peers:
            if peer["cost"] and ours[1]["cost"]:
                points.setdefault(name, []).append((peer["cost"] / ours[1]["cost"], line))
    for (name, found), marker in zip(points.items(), "os^vDPX*", strict=False):
        axes.plot(*zip(*found, strict=True), marker, label=name, alpha=0.85)
    axes.axvline(1, color="black", label="bellmix")
    axes.set(xscale="log", xlabel="time of one EM iteration, as a multiple of bellmix's")
    axes.set_yticks(range(len(table["rows"])), list(table["rows"]))
    axes.xaxis.set_major_formatter("{x:,.0f}x")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=100)


def main(folder: Path) -> None:
    run = json.loads((ROOT / "build/benchmarks.json").read_text())
    tables = {name: table for name, table in run["tables"].items() if table["whole"]}
    page = (ROOT / "docs/performance.md").read_text()
    for name, table in tables.items():
        page = re.sub(rf"(?<=<!-- {name} -->\n)(\|.*\n)*", _markdown(table) + "\n", page, count=1)
    (folder / "performance.md").write_text(page)
    if "iteration" in tables:
        _draw(tables["iteration"], folder / "performance.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "build")
