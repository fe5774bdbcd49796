"""What NumPy would turn into numbers that mean something else, and how to convert it."""

import datetime
from typing import Any

import numpy as np

from ._containers import has

_KINDS = frozendict(c="complex numbers", U="text", S="text", T="text", M="dates", m="durations")
_ADVICE = frozendict(
    M=". Subtract an origin and divide by a unit, as in (t - t0) / np.timedelta64(1, 'D')",
    m=". Divide by a unit, as in t / np.timedelta64(1, 's')",
)
_CELL_KINDS = frozendict(
    U=(str, bytes),
    c=(complex, np.complexfloating),
    M=(datetime.date, datetime.time, np.datetime64),
    m=(datetime.timedelta, np.timedelta64),
)
NOT_REAL = tuple(cls for classes in _CELL_KINDS.values() for cls in classes)


def wrong_type(name: str, kind: str, dtype: Any = None) -> TypeError:
    """`kind` is NumPy's letter for it."""
    return TypeError(f"{name} must hold real numbers, but holds {_KINDS.get(kind, dtype)}{_ADVICE.get(kind, '')}")


def wrong_cell(name: str, cell: Any, index: tuple[Any, ...] = ()) -> TypeError:
    kind = next((kind for kind, classes in _CELL_KINDS.items() if isinstance(cell, classes)), "")
    place = ", ".join(f"{axis} {i}" for axis, i in zip(("row", "column"), index, strict=False))
    what = f"{_KINDS.get(kind, type(cell).__name__)}{place and ' at '}{place}"
    return TypeError(f"{name} must hold real numbers, but has {what}: {cell!r:.40}{_ADVICE.get(kind, '')}")


def _unit(value: Any) -> Any:
    for attribute in "unit", "units":
        if has(value, attribute) or attribute in getattr(value, "__dict__", ()):
            unit = getattr(value, attribute)
            if not isinstance(unit, str | None):  # text is only a note, or the precision of a date
                return unit
    return None


def without_unit(value: Any, name: str) -> Any:
    """Refuses a quantity, unless it is a pure number."""
    if (unit := _unit(value)) is None:
        return value
    if str(unit) in ("", "dimensionless"):
        return value.magnitude if has(value, "magnitude") else value
    quantity = "x.quantity" if has(value, "quantity") else "x"
    how = f"{quantity}.m_as(unit)" if has(unit, "dimensionality") else f"{quantity}.to_value(unit)"
    raise TypeError(
        f"{name} has the unit '{unit}', but bellmix takes plain numbers. Convert data and parameters to one unit, as "
        f"in {how}, and pass period=360 with degrees"
    )
