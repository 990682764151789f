"""Which candidates stand for the literal of a gold query."""

from __future__ import annotations

from sketchsql.data.values_text import same_spelling, words_of
from sketchsql.linking.links import Candidate, LiteralKind
from sketchsql.query import tree as q


def points_at(candidate: Candidate, column: q.Column | None, gold: q.Literal) -> bool:
    """Whether choosing `candidate`, to compare with `column`, gives `gold` in some spelling."""
    offered = candidate.value_for(column)
    if isinstance(gold, q.Text):
        # A search for part of a cell takes the question's own words.
        return any(_is_text(value, gold.value) for value in (offered, candidate.value))
    if isinstance(gold, q.Number) and isinstance(offered, q.Text):
        return candidate.kind is LiteralKind.NUMBER and candidate.value == gold
    return offered == gold


def _is_text(value: q.Literal, text: str) -> bool:
    if not isinstance(value, q.Text):
        return False
    if words := words_of(text):
        return same_spelling(words_of(value.value), words)
    return value.value.strip() == text.strip()
