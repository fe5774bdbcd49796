"""The one intake: any container of real numbers becomes a float32 or float64 array, with NaN for missing cells."""

from ._cells import real_array
from ._containers import Array, Floats, axis_labels, in_memory, is_lazy, is_pandas, is_xarray
from ._order import check_same_order, misordered, row_index, together
from ._reading import chosen_columns, column_names, labels_of, read, read_as, read_rows, with_columns_replaced
from ._refusals import NOT_REAL, without_unit
from ._tables import column_axis

__all__ = [
    "NOT_REAL",
    "Array",
    "Floats",
    "axis_labels",
    "check_same_order",
    "chosen_columns",
    "column_axis",
    "column_names",
    "in_memory",
    "is_lazy",
    "is_pandas",
    "is_xarray",
    "labels_of",
    "misordered",
    "read",
    "read_as",
    "read_rows",
    "real_array",
    "row_index",
    "together",
    "with_columns_replaced",
    "without_unit",
]
