"""Turns the arguments of a mixture fit into what the core takes."""

from collections.abc import Callable
from typing import Any

from . import _arguments
from ._data import Floats, read_as, read_rows
from ._mixture import Mixture
from ._results import Progress


def _optional(check: Callable[[Any, str], Any], options: dict[str, Any], name: str) -> Any:
    return None if options[name] is None else check(options[name], name)


def _start(init: object) -> Mixture | None:
    if init is not None and not isinstance(init, Mixture):
        raise TypeError(f"init must be a Mixture, but is a {type(init).__name__}")
    return init


def _df(options: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(options["df"], str):
        return {"df": _optional(_arguments.number, options, "df"), "tied_df": False}
    if options["df"] != "tied":
        raise ValueError(f"df must be None, 'tied' or a number, but is {options['df']!r}")
    return {"df": None, "tied_df": True}


def request(X: Any, options: dict[str, Any]) -> tuple[Floats, dict[str, Any]]:
    """The rows and the core's options. `options` has every keyword of fit_mixture."""
    init = _start(options["init"])
    if init is not None and init.columns:
        rows, names = read_rows(read_as(X, init.columns, init._core.is_multivariate()))[0], list(init.columns)
    else:
        rows, names = read_rows(X)
    progress = options["progress"]
    return rows, {
        "family": _arguments.text(options["family"], "family"),
        "covariance_type": _arguments.text(options["covariance_type"], "covariance_type"),
        **_df(options),
        **_arguments.circle(options["period"], options["low"]),
        "columns": names,
        "init": None if init is None else init._core,
        "n_init": _optional(_arguments.count, options, "n_init"),
        "seed": _arguments.seed(options["random_state"]),
        "tol": _arguments.number(options["tol"], "tol"),
        "max_iter": _optional(_arguments.count, options, "max_iter"),
        "accelerate": _arguments.flag(options["accelerate"], "accelerate"),
        "reg_covar": _optional(_arguments.number, options, "reg_covar"),
        "progress": progress and (lambda *record: progress(Progress(*record))),
    }
