"""From a question to one query, and how far to trust it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import date

from sketchsql.asking.answer import Match, Status
from sketchsql.context import Context
from sketchsql.inference.parse import Parser
from sketchsql.query import tree as q


@dataclass(frozen=True)
class Verdict:
    query: q.Query
    status: Status
    confidence: float
    notes: tuple[str, ...] = ()
    others: tuple[q.Query, ...] = ()
    matches: tuple[Match, ...] = ()


def judge(question: str, today: date, context: Context, parser: Parser) -> Verdict:
    linking = context.linker.link(question, today)
    parse = parser.parse(linking, context)
    best, *others = [context.linker.ground(s.query, linking).query for s in parse.queries]
    confidence = math.exp(parse.queries[0].log_probability) * parse.answerable
    if parse.answerable < 0.1:
        return Verdict(best, Status.REFUSED, confidence, ("This database cannot answer that.",))
    return Verdict(
        best, Status.ANSWERED if confidence > 0.5 else Status.UNSURE, confidence, (), tuple(others)
    )
