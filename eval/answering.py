"""Accuracy against the share answered, for a system that says how sure it is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sketchsql.eval.predictions import Prediction
from sketchsql.eval.statistics import Share

STATUSES = ("answered", "unsure", "refused")


@dataclass(frozen=True)
class Answering:
    metric: str
    count: int
    by_status: dict[str, Share]
    curve: dict[float, Share]
    """For each confidence, highest first: how the predictions at least that confident fare."""

    @classmethod
    def of(cls, metric: str, verdicts: Sequence[tuple[Prediction, bool]]) -> Answering | None:
        statuses = dict.fromkeys([*STATUSES, *(p.status for p, _ in verdicts if p.status)])
        shares = {name: Share.of(right for p, right in verdicts if p.status == name) for name in statuses}
        ranked = sorted(
            ((p.confidence, right) for p, right in verdicts if p.confidence is not None), reverse=True
        )
        curve, so_far = {}, Share(0, 0)
        # No threshold separates equal confidences, so they enter together.
        for confidence, tied in groupby(ranked, key=lambda pair: pair[0]):
            added = Share.of(right for _, right in tied)
            curve[confidence] = so_far = Share(so_far.right + added.right, so_far.count + added.count)
        by_status = {name: share for name, share in shares.items() if share.count}
        return cls(metric, len(verdicts), by_status, curve) if by_status or curve else None

    def percent_of_all(self, part: Share) -> float:
        return 100 * part.count / self.count

    def deciles(self) -> dict[float, Share]:
        """The first point of the curve that answers at least 10%, 20% and so on."""
        points: dict[float, Share] = {}
        reached = 0
        for confidence, share in self.curve.items():
            if (tenths := 10 * share.count // self.count) > reached:
                points[confidence], reached = share, tenths
        return points

    def to_json(self) -> dict[str, Any]:
        def figures(part: Share) -> dict[str, Any]:
            return {"count": part.count, "share": self.percent_of_all(part), "accuracy": part.percent}

        return {
            "metric": self.metric,
            "by_status": {
                name: figures(share) | {"interval": share.interval} for name, share in self.by_status.items()
            },
            "curve": [
                {"confidence": confidence} | figures(share) for confidence, share in self.curve.items()
            ],
        }
