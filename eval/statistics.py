"""Shares and their 95% intervals, in percent."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt

_Z = 1.959964


@dataclass(frozen=True)
class Share:
    right: int
    count: int

    @classmethod
    def of(cls, verdicts: Iterable[bool | None]) -> Share:
        """None means that the metric does not apply, and is left out."""
        known = [verdict for verdict in verdicts if verdict is not None]
        return cls(sum(known), len(known))

    @property
    def percent(self) -> float | None:
        return 100 * self.right / self.count if self.count else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's score interval, which stays honest near 0 and 100 and for few examples."""
        if not self.count:
            return None
        centre = self.right + _Z**2 / 2
        margin = _Z * sqrt(self.right * (self.count - self.right) / self.count + _Z**2 / 4)
        return _clipped(centre, margin, self.count + _Z**2, lowest=0.0)


def paired_interval(gained: int, lost: int, count: int) -> tuple[float, float]:
    """For the difference of two shares of the same examples (Bonett and Price 2012).

    Adding one to each kind of flip keeps the interval from collapsing when there are few.
    """
    net, total = gained - lost, count + 2
    return _clipped(net, _Z * sqrt(gained + lost + 2 - net**2 / total), total, lowest=-100.0)


def sign_test(gained: int, lost: int) -> float:
    """McNemar's exact test: the chance of flips this lopsided between two equally good systems."""
    flips = gained + lost
    ways = tail = 1
    for fewer in range(min(gained, lost)):
        ways = ways * (flips - fewer) // (fewer + 1)
        tail += ways
    return min(1.0, 2 * tail / (1 << flips))


def _clipped(centre: float, margin: float, total: float, lowest: float) -> tuple[float, float]:
    return max(100 * (centre - margin) / total, lowest), min(100 * (centre + margin) / total, 100.0)
