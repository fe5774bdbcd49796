"""Turns the arguments of a mixture fit into what the core takes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from . import _arguments
from ._data import Floats, read, read_as, read_rows
from ._mixture import Mixture

LINEAR_FAMILIES = "gaussian", "t"


def _optional_count(options: dict[str, Any], name: str) -> int | None:
    return None if options[name] is None else _arguments.count(options[name], name)


def _df(df: Any) -> dict[str, Any]:
    if not isinstance(df, str):
        return {"df": _arguments.optional_number(df, "df"), "tied_df": False}
    if df != "tied":
        raise ValueError(f"df must be None, 'tied' or a number, but is {df!r}")
    return {"df": None, "tied_df": True}


def _circles(options: dict[str, Any], names: Sequence[str], width: int) -> dict[str, Any]:
    """`period` and `low` are each one number for all angles, or a mapping by column."""
    common: dict[str, Any] = {"period": None, "low": None}
    own: dict[str, dict[int, float]] = {"period": {}, "low": {}}
    for name in common:
        if isinstance(options[name], Mapping):
            own[name] = _arguments.by_column(options[name], names, width, name)
        else:
            common[name] = _arguments.optional_number(options[name], name)
    stray = own["low"].keys() - own["period"].keys()
    if stray and options["family"] in LINEAR_FAMILIES and options["init"] is None:
        raise ValueError(f"low names column {min(stray)}, but period does not make it an angle")
    columns = own["period"].keys() | own["low"].keys()
    return common | {"angles": {j: {name: own[name].get(j) for name in own} for j in columns}}


def _span(parameter: str, options: dict[str, Any], angles: Collection[int], width: int) -> Sequence[int]:
    """The columns that a parameter has entries for. Only `loc` covers both measurements and angles."""
    if parameter == "loc" or options["family"] not in LINEAR_FAMILIES:
        return range(width)
    init = options["init"] and options["init"]._core
    turns = [j for j in range(init.dimension()) if init.turn(j)] if init else []
    return [j for j in range(width) if (j in angles or j in turns) == (parameter == "kappa")]


def _fixed(options: dict[str, Any], names: Sequence[str], width: int, angles: Collection[int]) -> dict[str, Any]:
    def numbers(value: Any, parameter: str, shown: str) -> Any:
        value = _arguments.in_column_order(value, names, width, shown, _span(parameter, options, angles, width))
        if not (values := read(value, shown)[0].ravel().tolist()):
            raise ValueError(f"{shown} is empty")
        return values

    fixed = options["fixed"]
    everything = isinstance(fixed, str) and fixed == "components"
    if fixed is not None and not everything and not isinstance(fixed, Mapping):
        raise TypeError(f"fixed must be 'components' or a mapping from component indices, but is {fixed!r:.60}")
    held = []
    for key, what in fixed.items() if isinstance(fixed, Mapping) else ():
        component = _arguments.count(key, "a key of fixed")
        if not isinstance(what, Iterable):
            raise TypeError(f"fixed[{key}] must be a mapping of values or a list of names, but is {what!r:.60}")
        for name in [what] if isinstance(what, str) else what:
            values = numbers(what[name], name, f"fixed[{key}][{name!r}]") if isinstance(what, Mapping) else []
            held.append((component, _arguments.text(name, f"a name in fixed[{key}]"), values))
    return {"fixed": held, "fixed_components": everything}


def named_columns(init: object) -> tuple[str, ...]:
    if init is not None and not isinstance(init, Mixture):
        raise TypeError(f"init must be a Mixture, but is a {type(init).__name__}")
    return (init and init.columns) or ()


def rows_for(X: Any, init: Any) -> tuple[Floats, list[str]]:
    """The rows to fit and their names. A frame is matched to the columns of `init`, if that has names."""
    if not named_columns(init):
        return read_rows(X)
    return read_rows(read_as(X, init.columns, init._core.is_multivariate()))[0], list(init.columns)


def core_options(options: dict[str, Any], names: list[str], shape: tuple[int, ...]) -> dict[str, Any]:
    """`options` has every keyword of fit_mixture. The caller adds `progress`."""
    width = shape[1] if len(shape) == 2 else 1
    circles = _circles(options, names, width)
    return {
        "family": _arguments.text(options["family"], "family"),
        "covariance_type": _arguments.text(options["covariance_type"], "covariance_type"),
        **_df(options["df"]),
        **circles,
        "sample_weight": _arguments.row_weights(options["sample_weight"]),
        "background": _arguments.flag(options["background"], "background"),
        "columns": names,
        "init": None if options["init"] is None else options["init"]._core,
        **_fixed(options, names, width, circles["angles"]),
        "n_init": _optional_count(options, "n_init"),
        "seed": _arguments.seed(options["random_state"]),
        "tol": _arguments.number(options["tol"], "tol"),
        "max_iter": _optional_count(options, "max_iter"),
        "last_change_from": None,
        "accelerate": _arguments.flag(options["accelerate"], "accelerate"),
        "reg_covar": _arguments.optional_number(options["reg_covar"], "reg_covar"),
        "progress": None,
    }
