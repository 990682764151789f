"""The paired difference between two systems on the same questions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sketchsql.data.errors import InputError
from sketchsql.eval.report import METRICS, Report, Scored
from sketchsql.eval.statistics import Share, paired_interval, sign_test


@dataclass(frozen=True)
class Flip:
    ours: Scored
    other: Scored

    def to_json(self) -> dict[str, Any]:
        return {
            "index": self.ours.index,
            "db_id": self.ours.example.db_id,
            "question": self.ours.example.question,
            "gold": self.ours.example.query,
            "plain_sql": self.ours.prediction.plain_sql,
            "other_plain_sql": self.other.prediction.plain_sql,
        }


@dataclass(frozen=True)
class Difference:
    """One metric: ours less the other's, in points."""

    ours: Share
    other: Share
    gained: tuple[Flip, ...]
    lost: tuple[Flip, ...]

    @property
    def points(self) -> float:
        return 100 * (len(self.gained) - len(self.lost)) / self.ours.count

    @property
    def interval(self) -> tuple[float, float]:
        return paired_interval(len(self.gained), len(self.lost), self.ours.count)

    @property
    def p_value(self) -> float:
        return sign_test(len(self.gained), len(self.lost))

    def to_json(self) -> dict[str, Any]:
        return {
            "ours": self.ours.percent,
            "other": self.other.percent,
            "difference": self.points,
            "interval": self.interval,
            "p_value": self.p_value,
            "gained": [flip.to_json() for flip in self.gained],
            "lost": [flip.to_json() for flip in self.lost],
        }


def compare_reports(ours: Report, other: Report) -> dict[str, Difference]:
    """The difference by each metric that both reports have."""
    if [s.example for s in ours.examples] != [s.example for s in other.examples]:
        raise InputError("Two reports can be compared only if they are on the same examples.")
    pairs = list(map(Flip, ours.examples, other.examples))
    return {
        metric: Difference(
            ours.share(metric),
            other.share(metric),
            gained=tuple(p for p in pairs if p.ours.verdict(metric) and not p.other.verdict(metric)),
            lost=tuple(p for p in pairs if p.other.verdict(metric) and not p.ours.verdict(metric)),
        )
        for metric in METRICS
        if ours.share(metric).count and other.share(metric).count
    }
