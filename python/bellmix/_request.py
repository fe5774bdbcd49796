"""Turns the arguments of a mixture fit into what the core takes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from . import _arguments, _core
from ._columns import by_column, in_column_order
from ._data import labels_of, read
from ._mixture import Mixture

LINEAR_FAMILIES = frozenset(name for name, family in _core.FAMILIES.items() if family["has_forms"])
FORM_NAMES = frozendict({alias: name for name, form in _core.FORMS.items() for alias in (name, form["code"]) if alias})
"""The core's name for each spelling of a form."""


def _optional_count(options: dict[str, Any], name: str) -> int | None:
    return None if options[name] is None else _arguments.count(options[name], name)


def _df(df: Any) -> dict[str, Any]:
    unset: dict[str, Any] = {"df": None, "tied_df": False, "df_bounds": None}
    if isinstance(df, tuple | list) and len(df) == 2:
        return unset | {"df_bounds": tuple(_arguments.number(bound, "a bound of df") for bound in df)}
    if not isinstance(df, str):
        return unset | {"df": _arguments.optional_number(df, "df")}
    if df != "tied":
        raise ValueError(f"df must be None, 'tied', a number or a pair of bounds, but is {df!r}")
    return unset | {"tied_df": True}


def _choice(options: dict[str, Any], name: str, *choices: str) -> str | None:
    value: str | None = options[name]
    if value is not None and not (isinstance(value, str) and value in choices):
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))} or None, but is {value!r:.60}")
    return value


def _circles(options: dict[str, Any], families: Collection[str], names: Sequence[str], width: int) -> dict[str, Any]:
    """`period` and `low` are each one number for all angles, or a mapping by column."""
    common: dict[str, Any] = {"period": None, "low": None}
    own: dict[str, dict[int, float]] = {"period": {}, "low": {}}
    for name in common:
        if options[name] is not None and labels_of(options[name], name) is not None:
            own[name] = by_column(options[name], names, width, name)
        else:
            common[name] = _arguments.optional_number(options[name], name)
    stray = own["low"].keys() - own["period"].keys()
    if stray and set(families) <= LINEAR_FAMILIES and options["init"] is None:
        raise ValueError(f"low names column {min(stray)}, but period does not make it an angle")
    columns = own["period"].keys() | own["low"].keys()
    return common | {"angles": {j: {name: own[name].get(j) for name in own} for j in columns}}


def _span(
    parameter: str, options: dict[str, Any], families: Collection[str], angles: Collection[int], width: int
) -> Sequence[int]:
    """The columns that a parameter has entries for. Only `loc` covers both measurements and angles."""
    linear = [family in LINEAR_FAMILIES for family in families]
    # Only the linear families have a matrix, so the others have no say in its columns.
    if parameter == "loc" or not (any(linear) if parameter in ("cov", "shape") else all(linear)):
        return range(width)
    init = options["init"] and options["init"]._core
    turns = [j for j in range(init.dimension()) if init.turn(j)] if init else []
    return [j for j in range(width) if (j in angles or j in turns) == (parameter == "kappa")]


def _fixed(
    options: dict[str, Any], families: Collection[str], names: Sequence[str], width: int, angles: Collection[int]
) -> dict[str, Any]:
    def numbers(value: Any, parameter: str, shown: str) -> Any:
        value = in_column_order(value, names, width, shown, _span(parameter, options, families, angles, width))
        if not (values := read(value, shown)[0]).size:
            raise ValueError(f"{shown} is empty")
        return values.tolist()  # a copy, with its shape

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


def columns_of(init: object) -> tuple[tuple[str, ...], bool]:
    """The names that rows are matched to, if `init` has some, and whether it takes rows or single values."""
    if init is None:
        return (), True
    if not isinstance(init, Mixture):
        raise TypeError(f"init must be a Mixture, but is a {type(init).__name__}")
    return init.columns or (), init._core.is_multivariate()


def core_options(
    options: dict[str, Any], names: list[str], shape: tuple[int, ...], families: Collection[str] = ()
) -> dict[str, Any]:
    """`options` has every keyword of fit_mixture, and `families` are a selection's. The caller adds `progress`."""
    families = families or [_arguments.text(options["family"], "family")]
    width = shape[1] if len(shape) == 2 else 1
    circles = _circles(options, families, names, width)
    return {
        "family": _arguments.text(options["family"], "family"),
        "covariance_type": _arguments.text(options["covariance_type"], "covariance_type"),
        **_df(options["df"]),
        **circles,
        "sample_weight": _arguments.row_weights(options["sample_weight"]),
        "labels": options["labels"],
        "rank": _optional_count(options, "rank"),
        "weight_type": _choice(options, "weight_type", "counts", "survey"),
        "prior": _choice(options, "prior", "auto"),
        "background": _arguments.flag(options["background"], "background"),
        "columns": names,
        "init": None if options["init"] is None else options["init"]._core,
        **_fixed(options, families, names, width, circles["angles"]),
        "n_init": _optional_count(options, "n_init"),
        "seed": _arguments.seed(options["random_state"]),
        "tol": _arguments.number(options["tol"], "tol"),
        "max_iter": _optional_count(options, "max_iter"),
        "last_change_from": None,
        "accelerate": _arguments.flag(options["accelerate"], "accelerate"),
        "reg_covar": _arguments.optional_number(options["reg_covar"], "reg_covar"),
        "progress": None,
    }
