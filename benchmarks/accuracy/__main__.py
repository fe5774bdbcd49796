"""Prints the worst error of each function as a Markdown table, and fails if one is past its bound."""

import sys
import warnings
from collections import defaultdict

from benchmarks.accuracy.sweeps import SWEEPS, Point, bound


def main(names: list[str]) -> bool:
    warnings.simplefilter("ignore")
    by_function: dict[str, list[Point]] = defaultdict(list)
    for sweep in SWEEPS:
        for point in sweep(1) if not names or sweep.__name__ in names else []:
            by_function[point.function].append(point)
    print("| function | points | bellmix | at | SciPy | at |\n|---|--:|--:|---|--:|---|")
    within = True
    for function, points in by_function.items():
        ours = max((point.error(point.ours), point.where) for point in points)
        errors = [(point.error(point.scipy), point.where) for point in points if point.scipy is not None]
        theirs = "{:.0e} | {}".format(*max(errors)) if errors else "|"
        print(f"| {function} | {len(points)} | {ours[0]:.0e} | {ours[1]} | {theirs} |")
        within = within and ours[0] <= bound(function)
    return within


sys.exit(not main(sys.argv[1:]))
