"""From signals about a query to the probability that it is right, and from that to a status."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sketchsql.asking.answer import Status
from sketchsql.asking.doubts import Ground
from sketchsql.data.errors import InputError
from sketchsql.inference.parse import Parse, ScoredQuery
from sketchsql.query.walk import walk

_SUREST = 0.999
_WIDEST_MARGIN = 3.0


class Signals(NamedTuple):
    probability: float
    """The model's, as log odds."""
    margin: float
    """Its lead in log probability over the best different candidate."""
    answerable: float
    """As log odds."""
    disagreement: float
    """The share of the heads that did not propose it."""
    unknown_words: float
    loose_words: float
    unused: float
    """Names and values in the question that it leaves out."""
    absent_values: float
    unmet_requests: float
    unnamed_columns: float
    size: float
    """The logarithm of its number of nodes."""
    tables: float


_PLAIN_WEIGHTS = {
    "probability": 0.7,
    "margin": 0.3,
    "answerable": 0.1,
    "disagreement": -1.0,
    "unknown_words": -0.3,
    "loose_words": -0.3,
    "unused": -1.5,
    "absent_values": -1.0,
    "unmet_requests": -1.5,
    "unnamed_columns": -0.4,
}


@dataclass(frozen=True)
class Calibration:
    """A logistic function and two thresholds. `sketchsql calibrate` fits them to a model."""

    weights: Mapping[str, float] = field(default_factory=lambda: _PLAIN_WEIGHTS)
    intercept: float = -0.1
    answer_from: float = 0.7
    refuse_below: float = 0.001

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Calibration:
        match record.get("confidence"):
            case None:
                return cls()
            case {"weights": dict(weights), "intercept": bias, "answer_from": high, "refuse_below": low} if (
                all(
                    type(n) in (int, float) and math.isfinite(n) for n in (*weights.values(), bias, high, low)
                )
                and weights.keys() <= set(Signals._fields)
            ):
                return cls(weights, bias, high, low)
        raise InputError('The model\'s "confidence" in model.json is damaged. Run sketchsql calibrate on it.')

    def rate(self, signals: Signals, ceiling: Status) -> tuple[Status, float]:
        """The status, which is never better than `ceiling`, and the confidence."""
        score = self.intercept + sum(weight * getattr(signals, name) for name, weight in self.weights.items())
        confidence = 0.5 + math.tanh(score / 2) / 2
        if ceiling is Status.REFUSED:
            return ceiling, 0.0
        if confidence < self.refuse_below:
            return Status.REFUSED, confidence
        if confidence < self.answer_from:
            return Status.UNSURE, confidence
        # Scaled, so that an unsure answer never outranks a sure one.
        return ceiling, confidence * (1.0 if ceiling is Status.ANSWERED else self.answer_from)


def measure(
    chosen: ScoredQuery, parse: Parse, grounds: Sequence[Ground], unnamed_columns: int, tables: int
) -> Signals:
    own = max(math.exp(chosen.log_probability), 1e-9)
    rival = max(
        [*(math.exp(scored.log_probability) for scored in parse.queries if scored is not chosen), 1e-9]
    )
    heads = {head for scored in parse.queries for head in scored.heads}
    count = Counter(grounds)
    return Signals(
        probability=_log_odds(own),
        margin=max(-_WIDEST_MARGIN, min(_WIDEST_MARGIN, math.log(own / rival))),
        answerable=_log_odds(parse.answerable),
        disagreement=1 - len(chosen.heads) / len(heads) if heads else 0.0,
        unknown_words=min(3, count[Ground.UNKNOWN_WORD]),
        loose_words=min(3, count[Ground.LOOSE_WORD]),
        unused=min(3, count[Ground.UNUSED_NAME] + count[Ground.UNUSED_VALUE]),
        absent_values=min(2, count[Ground.ABSENT_VALUE] + count[Ground.MISPLACED_VALUE]),
        unmet_requests=min(
            3, count[Ground.UNMET_REQUEST] + count[Ground.UNMET_HINT] + count[Ground.WRONG_TYPE]
        ),
        unnamed_columns=min(4, unnamed_columns),
        size=math.log(sum(1 for _ in walk(chosen.query))),
        tables=min(5, tables),
    )


def _log_odds(probability: float) -> float:
    bounded = min(_SUREST, max(1 - _SUREST, probability))
    return math.log(bounded / (1 - bounded))
