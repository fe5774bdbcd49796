"""Arrow arrays, whose own conversion to NumPy can put numbers in place of nulls."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._refusals import wrong_type


def decoded(array: Any) -> Any:
    """One array that holds its values directly."""
    kind = array.type
    if isinstance(array, pa.ChunkedArray):
        chunks = [decoded(chunk) for chunk in array.chunks or [pa.nulls(0, kind)]]
        return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
    if pa.types.is_dictionary(kind):
        return decoded(array.dictionary_decode())
    if pa.types.is_run_end_encoded(kind):
        return decoded(pc.run_end_decode(array))
    return array


def fields(array: Any) -> tuple[list[str], list[Any]] | None:
    """The names and columns of an array of structs."""
    if not pa.types.is_struct(getattr(array.type, "value_type", array.type)):
        return None
    array = decoded(array)
    return (array.type.names, array.flatten()) if pa.types.is_struct(array.type) else None


def to_numpy(array: Any, name: str) -> Any:
    """Floats with NaN for null, or else objects with None."""
    array = decoded(array)
    kind = array.type
    if pa.types.is_temporal(kind):
        raise wrong_type(name, "m" if pa.types.is_duration(kind) or pa.types.is_interval(kind) else "M")
    if isinstance(kind, pa.FixedShapeTensorType) and len(kind.shape) == 1:
        return to_numpy(array.storage, name)
    if isinstance(kind, pa.BaseExtensionType) and not isinstance(kind, pa.Bool8Type):
        raise wrong_type(name, "", kind)  # its storage may be codes, as for periods
    if pa.types.is_fixed_size_list(kind):
        cells = to_numpy(array.flatten(), name)  # without those of null rows
        cells = cells.reshape(len(array) - array.null_count, kind.list_size, *cells.shape[1:])
        if not array.null_count:
            return cells
        rows = np.full((len(array), *cells.shape[1:]), np.nan, cells.dtype)
        rows[array.is_valid().to_numpy(zero_copy_only=False)] = cells
        return rows
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        array = array.cast(pa.float64(), safe=False)
    if pa.types.is_floating(array.type):
        return array.to_numpy(zero_copy_only=False)
    if not len(array) and kind in (pa.string(), pa.large_string()):
        raise wrong_type(name, "U")
    return np.fromiter(array.to_pylist(), object, len(array))
