"""Where days and weeks begin."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Calendar:
    time_zone: str | None = None
    """The IANA name of the zone in which zoned timestamps are cut. None for the machine's."""
    week_start: int = 1
    """1 for Monday to 7 for Sunday."""

    @property
    def zone_name(self) -> str:
        if self.time_zone:
            return self.time_zone
        from tzlocal import get_localzone_name

        return get_localzone_name() or "UTC"


DEFAULT_CALENDAR = Calendar()
