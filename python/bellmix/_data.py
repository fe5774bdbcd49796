"""The one intake: any container of real numbers becomes a float32 or float64 array, with NaN for missing cells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Floats = NDArray[np.floating[Any]]

_READ_IN_PLACE = (np.dtype(np.float64), np.dtype(np.float32))
_KIND_NAMES = {"c": "complex numbers", "U": "text", "S": "text", "T": "text", "M": "dates", "m": "durations"}


def real_array(values: Any, name: str) -> Floats:
    """Converts anything but a frame. float32 and float64 arrays are not copied."""
    if type(values) is np.ndarray and values.dtype in _READ_IN_PLACE:
        return values
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        return _unmasked(values, name)
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is a sparse matrix: pass its toarray()")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is ragged: its rows must have the same length") from error
    if array.dtype in _READ_IN_PLACE:
        return array
    if array.dtype.kind in "biuf":
        return array.astype(np.float64)
    if array.dtype.kind in "US" and isinstance(values, list | tuple):
        array = np.asarray(values, dtype=object)  # to find the cell that made it text
    if array.dtype.kind == "O":
        return _from_objects(array, name)
    raise TypeError(f"{name} must hold real numbers, but holds {_KIND_NAMES.get(array.dtype.kind, array.dtype)}")


def _unmasked(values: Any, name: str) -> Floats:
    cells = values.filled(0) if values.dtype.kind == "O" else values.data
    array = real_array(cells, name)
    return np.where(values.mask, np.nan, array) if values.mask.any() else array


def _from_objects(array: NDArray[Any], name: str) -> Array:
    out = np.empty(array.size)
    for position, value in enumerate(array.flat):
        if value is None or type(value).__name__ in ("NAType", "MaskedConstant"):
            out[position] = np.nan
            continue
        try:
            # float() would parse text, and drop the imaginary part of NumPy's complex numbers.
            if isinstance(value, str | bytes | complex | np.complexfloating):
                raise TypeError
            out[position] = float(value)
        except TypeError, ValueError, OverflowError:
            index = np.unravel_index(position, array.shape)
            place = "".join(f", {axis} {i}" for axis, i in zip(("row", "column"), index, strict=False))
            kind = "text" if isinstance(value, str | bytes) else type(value).__name__
            where = f" at{place[1:]}" if place else ""
            raise TypeError(f"{name} must hold real numbers, but has {kind}{where}: {value!r:.40}") from None
    return out.reshape(array.shape)


def frame_labels(data: Any) -> list[Any] | None:
    """The column labels of a pandas, Polars or Arrow frame, a structured array or a mapping; otherwise None."""
    if isinstance(data, np.ndarray):
        return None if data.dtype.names is None else list(data.dtype.names)
    if isinstance(data, Mapping):
        return list(data)
    if hasattr(type(data), "collect_schema") and not hasattr(data, "__len__"):
        raise TypeError("X is a lazy frame: pass its collect()")
    for attribute in "column_names", "columns":
        if hasattr(type(data), attribute):
            return list(getattr(data, attribute))
    return None


def column_names(labels: list[Any], wanted: Sequence[str] = ()) -> list[str]:
    """Labels as text. The numbering that pandas gives to an unnamed frame names nothing, unless those are `wanted`."""
    names = [str(label) for label in labels]
    return names if labels != list(range(len(labels))) or (wanted and set(wanted) <= set(names)) else []


def _frame_array(frame: Any, all_labels: list[Any], positions: Sequence[int], name: str) -> Floats:
    labels = [all_labels[position] for position in positions]
    counts = Counter(all_labels)
    if repeated := [label for label in labels if counts[label] > 1]:
        raise ValueError(f"{name} has more than one column named {repeated[0]!r}")
    if not labels:
        raise ValueError(f"{name} has no columns")
    whole = labels == all_labels and hasattr(frame, "iloc")
    if whole and all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in frame.dtypes.tolist()):
        array = frame.to_numpy()  # a view, if pandas holds the columns as one block
        if array.dtype.kind == "f":
            return real_array(array, name)
    columns = [real_array(frame[all_labels[j]], f"column {j} ({all_labels[j]!r}) of {name}") for j in positions]
    if len({column.shape for column in columns}) > 1:
        raise ValueError(f"the columns of {name} must have the same length")
    return np.moveaxis(np.stack(columns), 0, -1)


def read(data: Any, name: str = "X") -> tuple[Floats, list[str]]:
    """The numbers in any container, and its column names if it has some."""
    labels = frame_labels(data)
    if labels is None:
        return real_array(data, name), []
    return _frame_array(data, labels, range(len(labels)), name), column_names(labels)


def select_by_name(names: Sequence[str], columns: Sequence[str], name: str) -> list[int]:
    places = {label: j for j, label in reversed(list(enumerate(names)))}
    if missing := [column for column in columns if column not in places]:
        raise ValueError(f"{name} has no column {missing[0]!r}; the model has {list(columns)}, and {name} has {names}")
    return [places[column] for column in columns]


def read_as(data: Any, columns: Sequence[str], multivariate: bool, name: str = "X") -> Floats:
    """The numbers for a model with these column names. Frames are matched by name, and may have other columns too."""
    if columns and multivariate and getattr(data, "ndim", None) == 1 and hasattr(data, "iloc"):
        row = data.to_dict()  # one row of a pandas frame
        data = row if set(map(str, row)) & set(columns) else data
    labels = frame_labels(data)
    names = column_names(labels, columns) if labels is not None and columns else []
    if labels is None or not names:
        return read(data, name)[0]
    array = _frame_array(data, labels, select_by_name(names, columns, name), name)
    return array if multivariate else array[..., 0]


def read_rows(data: Any) -> tuple[Floats, list[str]]:
    """Data to fit: a sequence or a table."""
    array, names = read(data)
    if array.ndim not in (1, 2):
        raise ValueError(f"X must have shape (n,) or (n, d), but has shape {array.shape}")
    return array, names


def with_columns_replaced(frame: Any, columns: Sequence[str], cells: Array) -> Any:
    """A copy of a pandas or Polars frame, with new cells in the columns that `read_as` would take."""
    labels = list(frame.columns)
    names = column_names(labels, columns)
    chosen = [labels[j] for j in select_by_name(names, columns, "X")] if columns and names else labels
    if hasattr(frame, "with_columns"):
        return frame.with_columns(**dict(zip(chosen, cells.T, strict=True)))
    copy = frame.copy()
    for label, column in zip(chosen, cells.T, strict=True):
        copy[label] = column
    return copy
