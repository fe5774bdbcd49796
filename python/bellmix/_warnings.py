"""What a fit warns of."""

import os
import warnings
from collections.abc import Sequence

_PACKAGE = os.path.dirname(__file__) + os.sep


class ConvergenceWarning(UserWarning):
    """A fit stopped at max_iter while its likelihood was still rising, or stalled."""


class DegenerateFitWarning(UserWarning):
    """A component collapsed, or a column is constant or collinear. The model is still usable."""


def warn(message: str, category: type[Warning]) -> None:
    """Warns at the user's line, however deep in the package the call is."""
    warnings.warn(message, category, skip_file_prefixes=(_PACKAGE,))


def listed(noun: str, items: Sequence[object]) -> str:
    shown = ", ".join(repr(item) for item in items[:8]) + (", ..." if len(items) > 8 else "")
    return f"{noun}{'s' if len(items) > 1 else ''} {shown}"


def warn_of_stop(reason: str, what: str, is_degenerate: bool, category: type[Warning] = ConvergenceWarning) -> None:
    """A degenerate fit stalls on its floors, and has its own warning."""
    if reason == "max_iter":
        warn(f"{what} did not converge: raise max_iter or tol", category)
    elif reason == "stalled" and not is_degenerate:
        warn(f"{what} did not converge, since rounding errors exceed tol: raise it", category)


def describe_point_mass(column: int, value: float, names: Sequence[str], is_table: bool) -> str:
    return f"{value:.10g} in {listed('column', [names[column] if names else column]) if is_table or names else 'X'}"


def warn_of_point_masses(masses: Sequence[tuple[int, int, float]], names: Sequence[str], is_table: bool) -> None:
    if masses:
        shown = [f"component {k} at {describe_point_mass(j, value, names, is_table)}" for k, j, value in masses[:8]]
        warn(
            f"X has tied values that form point masses: {'; '.join(shown)}{'; ...' * (len(masses) > 8)}. Each has "
            "collapsed to a floor there, so compare this likelihood only with fits that have the same masses. If a "
            "value is a code for a missing one, replace it with NaN.",
            DegenerateFitWarning,
        )


def warn_of_redundant_columns(columns: Sequence[int], names: Sequence[str]) -> None:
    if columns:
        which = listed("column", [names[j] if names else j for j in columns])
        warn(
            f"{which} of X: constant, or collinear with earlier columns. The likelihood has no maximum there, so a "
            "small variance stands in and inflates it. Drop such columns to compare likelihoods.",
            DegenerateFitWarning,
        )
