"""Blocking work for a server's event loop."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

Result = TypeVar("Result")
Work = Callable[[threading.Event], Result]
"""It should stop once the event is set."""

QUERIES_AT_ONCE = 40


class Lane:
    """Runs some jobs at once, each in a thread. Further ones wait, and hold up no other lane."""

    def __init__(self, width: int = QUERIES_AT_ONCE) -> None:
        self._limiter = CapacityLimiter(width)
        self._running: set[threading.Event] = set()

    async def run(self, work: Work[Result]) -> Result:
        """Cancelling the caller stops the work too."""
        cancel = threading.Event()
        self._running.add(cancel)
        try:
            return await to_thread.run_sync(work, cancel, abandon_on_cancel=True, limiter=self._limiter)
        finally:
            cancel.set()
            self._running.discard(cancel)

    def stop(self) -> None:
        for cancel in self._running:
            cancel.set()
