"""Dask input."""

from .._extras import needs_extra

with needs_extra("dask", "Dask input"):
    from ._pairing import computed
    from ._rows import DaskRows
    from ._scoring import elementwise, scored

__all__ = ["DaskRows", "computed", "elementwise", "scored"]
