"""Plain-text tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._distribution import Distribution, show
from ._elliptical import FactorNormal, FactorT
from ._mixture import Mixture
from ._product import Product, Uniform

MOST_COLUMNS_SHOWN = 6


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that it cannot break a line or drive a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def format_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(len(line[j]) for line in lines) for j in range(len(header))]
    return "\n".join("  ".join(cell.rjust(w) for cell, w in zip(line, widths, strict=True)).rstrip() for line in lines)


def _cells(component: Distribution, labels: Sequence[Any]) -> dict[str, str]:
    """A component's parameters by heading. A matrix shows as the root of its diagonal."""
    cells: dict[str, str] = {}
    if isinstance(component, Product):
        for columns, part in component.parts:
            if columns[0] < MOST_COLUMNS_SHOWN:
                cells |= _cells(part, [labels[j] for j in columns])
        return cells
    for name, value in {} if isinstance(component, Uniform) else component._core.parameters().items():
        if name in ("period", "low", "loadings"):
            continue
        if isinstance(component, FactorNormal | FactorT) and name == "noise":
            name, value = "shape" if isinstance(component, FactorT) else "cov", value + (component.loadings**2).sum(1)
        if name in ("cov", "shape"):
            name, value = "sd" if name == "cov" else "scale", np.sqrt(value if value.ndim == 1 else value.diagonal())
        if not labels or name == "df" or np.size(value) != len(labels):
            cells[name] = show(value)
            continue
        for label, entry in zip(labels[:MOST_COLUMNS_SHOWN], np.ravel(value), strict=False):
            cells[f"{name}[{label}]"] = show(entry)
    return cells


def component_table(model: Mixture, remarks: Mapping[int, str]) -> str:
    components = model.components
    labels: Sequence[Any] = (model.columns or range(model._core.dimension())) if model._core.is_multivariate() else []
    cells = [_cells(component, labels) for component in components]
    notes = ["uniform" if isinstance(c, Uniform) else remarks.get(k, "") for k, c in enumerate(components)]
    headings = list(dict.fromkeys(heading for own in cells for heading in own))
    rows = [
        [str(k), f"{weight:.4g}", *(own.get(h, "") for h in headings), notes[k]]
        for k, (weight, own) in enumerate(zip(model.weights, cells, strict=True))
    ]
    return format_table(["", "weight", *headings, ""], rows)
