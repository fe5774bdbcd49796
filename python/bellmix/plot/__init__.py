"""Matplotlib pictures of distributions and fits. Each function takes `ax=` and returns the axes."""

from .._extras import needs_extra

with needs_extra("plot", "bellmix.plot"):
    from ._clusters import clusters
    from ._density import density
    from ._rose import rose
    from ._selection import selection

__all__ = ["clusters", "density", "rose", "selection"]
