"""The progress bar of a long fit."""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ._results import Progress
from ._warnings import warn

_QUIET_SECONDS = 2.0


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


class Reporter:
    """What the `progress` argument asks for: a callback for each iteration, or a bar that a heartbeat redraws."""

    def __init__(self, progress: Any) -> None:
        self.callback: Callable[..., object] | None = None
        self.heartbeat: Callable[[int, float], None] | None = None
        self._bar: Any = None
        self._due = time.monotonic() + _QUIET_SECONDS
        if callable(progress):
            self.callback = lambda *record: progress(Progress(*record))
        elif progress is not None and not isinstance(progress, bool | np.bool_):
            raise TypeError(f"progress must be None, True, False or a callable, but is {progress!r:.60}")
        elif progress is None or progress:
            self.heartbeat = self._beat
            if progress and not self._open():
                warn("progress=True needs tqdm, which is not installed", UserWarning)

    def _open(self) -> bool:
        self._due = np.inf
        try:
            from tqdm.auto import tqdm
        except ImportError:
            return False
        self._bar = tqdm(desc="bellmix: searching", bar_format="{desc} [{elapsed}]")
        return True

    def _beat(self, iteration: int, log_likelihood: float) -> None:
        if time.monotonic() > self._due:
            self._due = np.inf
            if _is_watched():
                self._open()
        self.show(iteration, log_likelihood)

    def show(self, iteration: int, log_likelihood: float) -> None:
        if self._bar is not None:
            stage = f"iteration {iteration}" if iteration else "searching"
            stage += f", log-likelihood {log_likelihood:.3f}" * bool(iteration or log_likelihood)
            self._bar.set_description_str(f"bellmix: {stage}")

    def __enter__(self) -> Reporter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.heartbeat = None  # it refers back to this object
        if self._bar is not None:
            self._bar.close()
