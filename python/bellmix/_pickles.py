"""Brings the state of results that earlier versions pickled up to date."""

from typing import Any

import numpy as np

from . import _core


def fit_state(state: dict[str, Any]) -> dict[str, Any]:
    if "shrunk" in state:
        return state
    options = state["_options"] | {"prior": None, "weight_type": None, "df_bounds": None, "rank": None}
    state |= {"shrunk": [], "point_masses": [], "rank": None, "_options": options}
    if "stop_reason" in state:
        return state
    core = state["model"]._core
    side = sum(not core.turn(j) for j in range(core.dimension())) if core.is_multivariate() else 2

    def shaped(name: str, values: Any) -> Any:
        """Held matrices were flat."""
        is_square = name in ("cov", "shape") and np.size(values) == side**2
        return np.reshape(values, (side, side)) if is_square else values

    fixed = [(k, name, shaped(name, values)) for k, name, values in state["_options"]["fixed"]]
    reason = "converged" if state.pop("converged") else "max_iter"
    return state | {"stop_reason": reason, "_options": state["_options"] | {"fixed": fixed}}


def selection_state(state: dict[str, Any]) -> dict[str, Any]:
    if "_ranking" in state:
        return state
    standings = [(bool(fit.collapsed), -getattr(fit, state["criterion"])) for fit in state["fits"]]
    return state | {"_ranking": _core.ranking(standings)}
