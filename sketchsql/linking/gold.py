"""Which candidates stand for the literal of a gold query."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sketchsql.data.values_text import same_value
from sketchsql.linking.links import Candidate, Linking, LiteralKind
from sketchsql.query import tree as q
from sketchsql.query.walk import children, transform, walk

# Whether each keeps the days from a cut onward, and whether that cut is after the period.
_ONE_SIDED = {
    q.Comparator.GE: (True, False),
    q.Comparator.GT: (True, True),
    q.Comparator.LT: (False, False),
    q.Comparator.LE: (False, True),
}


def points_at(candidate: Candidate, column: q.Column | None, gold: q.Literal) -> bool:
    """Whether choosing `candidate`, to compare with `column`, gives `gold` in some spelling."""
    offered = candidate.value_for(column)
    if isinstance(gold, q.Text):
        # A search for part of a cell takes the question's own words.
        return any(
            isinstance(v, q.Text) and same_value(v.value, gold.value) for v in (offered, candidate.value)
        )
    if isinstance(gold, q.Number) and isinstance(offered, q.Text):
        return candidate.kind is LiteralKind.NUMBER and candidate.value == gold
    return offered == gold


def restate_periods(gold: q.Query, linking: Linking) -> q.Query:
    """The same query, with dates as the question has them: `>= 2024-01-01` is `> 2023` for "after 2023"."""
    periods = [c.value for c in reversed(linking.candidates) if isinstance(c.value, q.Period)]

    def restated(node: q.Node) -> q.Node:
        if (
            not isinstance(node, q.Comparison)
            or not isinstance(node.right, q.Period)
            or node.right in periods
        ):
            return node
        if node.comparator not in _ONE_SIDED:
            return node
        is_onward, cuts_after = _ONE_SIDED[node.comparator]
        cut = _cut(node.right, after=cuts_after)
        for comparator, (onward, after) in _ONE_SIDED.items():
            for period in periods:
                if onward == is_onward and _cut(period, after=after) == cut:
                    return replace(node, comparator=comparator, right=period)
        return node

    return transform(gold, restated)


def _cut(period: q.Period, *, after: bool) -> int:
    """The number of the first day past the cut."""
    return period.last.toordinal() + 1 if after else period.first.toordinal()


def gold_literals(query: q.Query) -> Iterator[tuple[str, q.Column | None, q.Literal]]:
    """Each literal that a head must point at: what it is for, the column compared with it, and itself."""
    for node in walk(query):
        if isinstance(node, q.Limit):
            yield "limit", None, q.Number(node.count)
        left = getattr(node, "left", None)
        column = left if isinstance(left, q.Column) and not isinstance(node, q.Arithmetic) else None
        yield from (("value", column, child) for child in children(node) if isinstance(child, q.Literal))
