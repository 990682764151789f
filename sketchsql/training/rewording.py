"""Swapping a question's schema words for synonyms, so that the model cannot lean on shared spelling."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from sketchsql.data.names import singular
from sketchsql.linking.links import LiteralKind, NameMatch
from sketchsql.query import tree as q
from sketchsql.synthesis.lexicon import COLUMN_SYNONYMS, TABLE_SYNONYMS, plural, singular_phrase
from sketchsql.training.lessons import Lesson

MOST_SWAPS = 2


def reworded(lesson: Lesson, rng: Random) -> Lesson:
    """Only words that name a part of the gold query change, and none inside a value."""
    linking, needed = lesson.linking, lesson.needed
    values = [c for c in linking.candidates if c.kind not in (LiteralKind.SPAN, LiteralKind.CONSTANT)]
    swaps: dict[tuple[int, int], list[str]] = {}
    for link in sorted(linking.names, key=lambda link: link.start - link.end):
        target, columns = link.target, needed.get(link.target.table)
        is_gold = columns is not None and (isinstance(target, q.Rows) or target.name in columns)
        if not is_gold or link.match is not NameMatch.EXACT:
            continue
        if any(value.start < link.end and link.start < value.end for value in values):
            continue
        start, end = linking.tokens[link.start].start, linking.tokens[link.end - 1].end
        said = lesson.question[start:end].lower()
        thesaurus = TABLE_SYNONYMS if isinstance(target, q.Rows) else COLUMN_SYNONYMS
        synonyms = thesaurus.get(singular_phrase(said), [])
        if synonyms and not any(first < end and start < last for first, last in swaps):
            swaps[start, end] = synonyms if singular(said) == said else [*map(plural, synonyms)]
    question = lesson.question
    for start, end in sorted(rng.sample(list(swaps), min(MOST_SWAPS, len(swaps))), reverse=True):
        question = question[:start] + rng.choice(swaps[start, end]) + question[end:]
    return replace(lesson, question=question) if swaps else lesson
