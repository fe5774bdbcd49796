"""One fit for each of many groups."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _core
from ._data import Array, check_same_order, in_memory, labels_of, together
from ._fitting import fit_of, request, with_defaults
from ._results import MixtureFit
from ._warnings import ConvergenceWarning, DegenerateFitWarning, listed, warn


class MixtureFits(Mapping[Any, MixtureFit]):
    """The fit of each group that has one, by its key."""

    errors: dict[Any, str]
    """Why each of the other groups has none. Rows without a key are under None."""

    def __init__(self, fits: dict[Any, Any], errors: dict[Any, str], source: Any = None) -> None:
        """With a `source`, which is the core's fits and their options, `fits` has an index into it for each key."""
        self._fits, self.errors, self._source = fits, errors, source

    def __getitem__(self, key: Any) -> MixtureFit:
        if key in self.errors:
            raise KeyError(f"group {key!r} could not be fitted: {self.errors[key]}")
        fit: MixtureFit | int = self._fits[key]
        if isinstance(fit, int):
            fit = self._fits[key] = fit_of(self._source[0].record(fit), self._source[1])
        return fit

    def __contains__(self, key: object) -> bool:
        return key in self._fits

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)

    def __reduce__(self) -> tuple[Any, ...]:
        return MixtureFits, (dict(self), self.errors)

    def __repr__(self) -> str:
        failed = f", and errors for {listed('group', list(self.errors))}" if self.errors else ""
        return f"<fits of {len(self)} group{'s' * (len(self) != 1)}{failed}>"


def _is_missing(key: Any) -> bool:
    try:
        return key is None or key is np.ma.masked or bool(key != key)
    except TypeError:  # pandas.NA
        return True


def _numbered(keys: Any) -> tuple[Array, list[Any]]:
    """Each row's place among the distinct keys, or -1 if it has none; and those, sorted if they can be."""
    if hasattr(keys, "factorize") and keys.ndim == 1:  # pandas
        places, distinct = keys.factorize()
        return _in_order(places, distinct.tolist())
    if not isinstance(keys, np.ndarray):
        keys = next((getattr(keys, name)() for name in ("to_pylist", "to_list") if hasattr(keys, name)), keys)
        keys = keys if isinstance(keys, Sequence) and not isinstance(keys, str) else np.asarray(keys)
    if isinstance(keys, np.ndarray) and keys.ndim != 1:
        raise ValueError(f"groups must be a column's name, or have one key for each row, but has shape {keys.shape}")
    if type(keys) is np.ndarray and keys.dtype.kind != "O":
        distinct, places = np.unique(keys, return_inverse=True)
        return _in_order(places, list(distinct) if keys.dtype.kind in "mM" else distinct.tolist())
    seen: dict[Hashable, int] = {}
    keys = keys.tolist() if isinstance(keys, np.ndarray) else keys
    return _in_order(np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=int), list(seen))


def _in_order(places: Any, distinct: list[Any]) -> tuple[Array, list[Any]]:
    order = [i for i, key in enumerate(distinct) if not _is_missing(key)]
    with suppress(TypeError):
        order = sorted(order, key=distinct.__getitem__)
    ranks = np.full(len(distinct) + 1, -1.0)
    ranks[order] = np.arange(len(order))
    return ranks[places], [distinct[i] for i in order]


def _without_column(X: Any, name: Any) -> tuple[Any, Any]:
    labels = labels_of(X, "X") or []
    if name not in labels:
        raise ValueError(f"groups names the column {name!r}, but X has {labels[:30] or 'no named columns'}")
    return {label: X[label] for label in labels if label != name}, X[name]


def fit_mixtures(X: ArrayLike, n_components: int, *, groups: Any, **options: Any) -> MixtureFits:
    """Fits a mixture to each group of rows, in one parallel call.

    Args:
        X: As for `fit_mixture`. It is gathered if it is lazy.
        n_components: The number of components in each group.
        groups: A key for each row, or the name of the column of X that holds them.
        **options: Those of `fit_mixture`, apart from `progress`. `sample_weight` and `labels` cover all rows.

    Returns:
        A mapping from each key to the fit that its rows would get alone. A group that cannot be fitted is in `errors`
        instead, with its message, whose row numbers count within the group.
    """
    options = with_defaults("fit_mixtures", options)
    if options["progress"]:
        raise ValueError("fit_mixtures reports no progress")
    is_name = isinstance(groups, str | int)
    X, options["sample_weight"], options["labels"], keys = together(
        X, options["sample_weight"], options["labels"], None if is_name else groups
    )
    X, keys = _without_column(in_memory(X), groups) if is_name else (in_memory(X), keys)
    check_same_order(X, keys, ("X", "groups"))
    places, distinct = _numbered(keys)
    rows, checked = request(X, options)
    if len(places) != len(rows):
        raise ValueError(f"groups must have one key for each of the {len(rows)} rows of X, but has {len(places)}")
    if len(rows) and not distinct:
        raise ValueError("groups has only missing keys")
    errors: dict[Any, str] = {}
    if not (has_key := places >= 0).all():
        errors[None] = f"{len(rows) - has_key.sum()} of the rows have no key"
        rows, places = rows[has_key], places[has_key]
        checked |= {name: checked[name][has_key] for name in ("sample_weight", "labels") if checked[name] is not None}
    fits, failed, degenerate, unfinished = _core.fit_mixtures(
        rows, places, _arguments.count(n_components, "n_components"), checked
    )
    if degenerate:
        which = listed("group", [distinct[g] for g in degenerate])
        warn(f"{which}: see `collapsed` and `redundant_columns` of their fits", DegenerateFitWarning)
    if unfinished and checked["tol"] > 0:
        warn(f"{listed('group', [distinct[g] for g in unfinished])} did not converge", ConvergenceWarning)
    errors |= {distinct[g]: message for g, message in failed.items()}
    kept = checked | {"sample_weight": None, "labels": None}
    return MixtureFits({key: g for g, key in enumerate(distinct) if g not in failed}, errors, (fits, kept))
