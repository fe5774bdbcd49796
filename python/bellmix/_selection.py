"""Choosing among mixtures."""

from collections.abc import Callable, Iterable
from typing import Any

from numpy.typing import ArrayLike

from . import _arguments, _core
from ._core import DEFAULTS
from ._fitting import fit_of, request, warn_of_trouble, with_defaults
from ._progress import Reporter
from ._request import LINEAR_FAMILIES
from ._results import Selection
from ._warnings import ConvergenceWarning, warn


def _several(value: Any, check: Callable[[Any, str], Any], name: str) -> list[Any]:
    """Empty if it is unset."""
    if value is None:
        return []
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not values:
        raise ValueError(f"{name} must not be empty")
    return list(dict.fromkeys(check(each, name) for each in values))


def grid_of(n_components: Any, criterion: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The candidates as they were asked for. `with_forms` completes them."""
    return {
        "n_components": _several(n_components, _arguments.count, "n_components"),
        "families": _several(options["family"], _arguments.text, "family") or [DEFAULTS["family"]],
        "covariance_types": _several(options["covariance_type"], _arguments.text, "covariance_type"),
        "ranks": _several(options["rank"], _arguments.count, "rank"),
        "criterion": _arguments.text(criterion, "criterion"),
    }


def one_candidate(grid: dict[str, Any]) -> dict[str, Any]:
    """Options for a fit, whose form and rank the grid then replaces."""
    return {"family": grid["families"][0], "covariance_type": DEFAULTS["covariance_type"], "rank": None}


def with_forms(grid: dict[str, Any], checked: dict[str, Any], shape: tuple[int, ...]) -> dict[str, Any]:
    """Spells out the forms that are unset or "all". A held matrix suits only the full form."""
    columns = max((shape[1] if len(shape) == 2 else 1) - len(checked["angles"]), 1)
    forms = grid["covariance_types"]
    holds_matrix = any(name in ("cov", "shape", "scale") for _, name, _ in checked["fixed"])
    if not forms and grid["ranks"]:
        forms = ["factor"]
    elif not forms and not holds_matrix and not LINEAR_FAMILIES.isdisjoint(grid["families"]):
        forms = _core.usual_forms(columns, False)
    spelt = (each for form in forms for each in (_core.usual_forms(columns, True) if form == "all" else [form]))
    return grid | {"covariance_types": list(dict.fromkeys(spelt))}


def select_mixture(
    X: ArrayLike, n_components: Iterable[int] | None = None, *, criterion: str = DEFAULTS["criterion"], **options: Any
) -> Selection:
    """Fits each count, family and form, and picks the best.

    Args:
        X: As for `fit_mixture`.
        n_components: The counts to try. None tries 1 to 9, or fewer on few rows, and goes on while the criterion still
            clearly falls.
        criterion: "bic", "aic" or "icl".
        **options: Those of `fit_mixture`. `family`, `covariance_type` and `rank` also take lists. `covariance_type`
            unset tries the eight forms that no change of units affects, and "all" tries mclust's 14.

    A fit with a collapse that is no true point mass never beats a sound one, and only the best fit warns.
    """
    options = with_defaults("select_mixture", {"covariance_type": None} | options)
    grid = grid_of(n_components, criterion, options)
    rows, checked = request(X, options | one_candidate(grid), grid["families"])
    grid = with_forms(grid, checked, rows.shape)
    with Reporter(options["progress"]) as reporter:
        records, ranking, is_cut_short = _core.select_mixture(
            rows, grid, checked | {"progress": reporter.callback}, reporter.heartbeat
        )
        best = ranking[0]
        reporter.show(len(records[best]["history"]), records[best]["log_likelihood"])
    fits = [fit_of(record, checked, grid["covariance_types"]) for record in records]
    warn_of_trouble(fits[best], checked["tol"])
    if is_cut_short:
        warn(
            f"the {criterion.upper()} was still falling at {fits[best].n_components} components, where the search "
            "stops: pass n_components to try more",
            ConvergenceWarning,
        )
    return Selection(fits[best], fits, criterion, ranking)
