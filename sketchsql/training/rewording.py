"""Swapping a question's schema words for synonyms, so that the model cannot lean on shared spelling."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from random import Random

from sketchsql.data.names import singular
from sketchsql.linking.links import NameMatch, covered
from sketchsql.query import tree as q
from sketchsql.synthesis.lexicon import COLUMN_SYNONYMS, TABLE_SYNONYMS, plural, singular_phrase
from sketchsql.training.lessons import Lesson

MOST_SWAPS = 2
_ANY_SYNONYMS = TABLE_SYNONYMS | COLUMN_SYNONYMS
_KEPT_IN_NAMES = frozenset({"total", "order", "group", "amount", "value"})
"""They may also be what asks for a sum, a sort or a grouping."""


def reworded(lesson: Lesson, rng: Random) -> Lesson:
    """Only words that name a part of the gold query change, and none inside a value."""
    tokens, taken = lesson.linking.tokens, covered(lesson.values)
    places: dict[str, list[tuple[int, int]]] = {}
    choices: dict[str, list[str]] = {}
    for span, thesaurus in _names_said(lesson):
        start, end = tokens[span[0]].start, tokens[span[-1]].end
        name = singular_phrase(lesson.question[start:end].lower())
        if name in thesaurus and taken.isdisjoint(span):
            taken.update(span)
            places.setdefault(name, []).append((start, end))
            choices.setdefault(name, thesaurus[name])
    chosen = rng.sample(list(places), min(MOST_SWAPS, len(places)))
    synonyms = {name: rng.choice(choices[name]) for name in chosen}
    swaps = {place: synonyms[name] for name in chosen for place in places[name]}
    question = lesson.question
    for (start, end), synonym in sorted(swaps.items(), reverse=True):
        said = question[start:end].lower()
        question = (
            question[:start] + (synonym if singular(said) == said else plural(synonym)) + question[end:]
        )
    return replace(lesson, question=question) if swaps else lesson


def _names_said(lesson: Lesson) -> Iterator[tuple[range, Mapping[str, list[str]]]]:
    """Whole names, the longest first, and then the single words of names."""
    links = [
        link
        for link in sorted(lesson.linking.names, key=lambda link: link.start - link.end)
        if lesson.needs(link.target)
    ]
    for link in links:
        if link.match is NameMatch.EXACT:
            is_table = isinstance(link.target, q.Rows)
            yield range(link.start, link.end), TABLE_SYNONYMS if is_table else COLUMN_SYNONYMS
    for link in links:
        own = {*map(singular, lesson.context.linker.words(link.target))}
        for at in range(link.start, link.end):
            if singular(lesson.linking.tokens[at].text.lower()) in own - _KEPT_IN_NAMES:
                yield range(at, at + 1), _ANY_SYNONYMS
