"""Stops a running query from outside, for the engines that cannot check on themselves."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable

POLL_SECONDS = 0.05


class Watchdog:
    """Within its block, calls `interrupt` once the time is up or `cancel` is set, until the block ends."""

    def __init__(
        self, interrupt: Callable[[], None], timeout: float | None, cancel: threading.Event | None
    ) -> None:
        self.fired = False
        self._interrupt = interrupt
        self._deadline = math.inf if timeout is None else time.monotonic() + timeout
        self._cancel = cancel or threading.Event()
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Watchdog:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()  # so that a late interrupt cannot hit the connection's next query

    def _watch(self) -> None:
        while not self._finished.wait(POLL_SECONDS):
            if self._cancel.is_set() or time.monotonic() > self._deadline:
                self.fired = True
                self._interrupt()  # again and again: one that lands between two fetches is lost
