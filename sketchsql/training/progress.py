"""What a run shows on standard error."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Mapping
from statistics import fmean
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

LOG_SECONDS = 60


class TrainingProgress:
    """A bar on a terminal; in a log file, a line a minute."""

    def __init__(self, quiet: bool) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
        columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
        self._bar = Progress(*columns, console=self._console, transient=True, speed_estimate_period=600)
        self._task = self._bar.add_task("reading the examples", total=1.0)
        self._recent: deque[tuple[float, float, int]] = deque(maxlen=100)
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def say(self, message: str) -> None:
        self._console.print(message)

    def advance(self, epoch: int, done: float, loss: float, examples: int) -> None:
        now = time.monotonic()
        self._recent.append((now, loss, examples))
        times, losses, sizes = zip(*self._recent, strict=True)
        speed = sum(sizes[1:]) / max(now - times[0], 1e-6)
        status = f"epoch {epoch}  loss {fmean(losses):.2f}  {speed:.0f} examples/s"
        self._bar.update(self._task, completed=done, description=status)
        if not self._console.is_terminal and now - self._logged > LOG_SECONDS:
            self._logged = now
            self.say(f"{status}  {done:.0%}  {(self._bar.tasks[0].time_remaining or 0) / 60:.0f} min left")

    def report(self, epoch: int, scores: Mapping[str, float], kept: bool) -> None:
        listed = "  ".join(f"{name.replace('_', ' ')} {score:.1f}" for name, score in scores.items())
        self.say(f"epoch {epoch}: {listed or 'no dev examples'}{'  (kept)' if kept else ''}")
