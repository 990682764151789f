"""The readings of a question's spans under which cells are looked up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from sketchsql.data.values_snapshot import Snapshot
from sketchsql.data.values_text import index_key, same_stems, squash, words_of
from sketchsql.linking.forms import LONGEST_CODE, other_forms
from sketchsql.linking.tokens import Sentence
from sketchsql.linking.typos import corrections, may_be_typo

Span = tuple[int, int]
_LONGEST_VALUE = 16
_LONGEST_MENDED = 5
_MOST_TYPOS = 6


class Probe(NamedTuple):
    span: Span
    words: list[str] | None = None
    """What to expect in the cell, if not the span's words: another form, a typo mended, words cut short."""
    column_words: frozenset[str] = frozenset()
    """If there are any, the column's name must have one of them."""
    is_typo: bool = False
    is_clipped: bool = False


def value_spans(sentence: Sentence, longest: int = _LONGEST_VALUE) -> Iterator[tuple[int, int, str]]:
    """The spans that a cell might equal, each with its squashed text."""
    squashed = sentence.squashed
    for start in range(len(sentence)):
        if not squashed[start] or sentence.lower[start] in ("'s", "&"):
            continue
        text = ""
        has_content = False
        for last in range(start, min(len(sentence), start + longest)):
            text += squashed[last]
            has_content = has_content or sentence.is_content[last]
            if has_content and squashed[last]:
                yield start, last + 1, text


def probes(sentence: Sentence, named: set[int], snapshots: Sequence[Snapshot]) -> Iterator[tuple[str, Probe]]:
    """Each reading with its index key. `named` are the tokens that name a table or a column."""
    forms = other_forms()
    mended = _mend(sentence, named, snapshots)
    clippable = [may_be_typo(word) for word in sentence.squashed]
    for start, end, text in value_spans(sentence):
        key, span = index_key(text), (start, end)
        yield key, Probe(span)
        if key in forms and (len(text) > LONGEST_CODE or start not in named):  # "id" is not Idaho
            for form in forms[key]:
                if same_stems(form.said, words_of(sentence.text(start, end))):
                    yield form.key, Probe(span, form.stored, form.heading if form.has_code else frozenset())
        if end - start <= 2 and all(clippable[start:end]):
            for words in _clippings(sentence.squashed[start:end]):
                yield index_key("".join(words)), Probe(span, words, is_clipped=True)
        if mended and end - start <= _LONGEST_MENDED:
            for words in _respellings(sentence.squashed, mended, start, end):
                yield index_key("".join(words)), Probe(span, words, is_typo=True)
    for start, end, text in sentence.quotes:
        yield index_key(squash(text)), Probe((start, end))


def _mend(sentence: Sentence, named: set[int], snapshots: Sequence[Snapshot]) -> dict[int, list[str]]:
    """The words of cells that each token may be a slip for."""
    mended: dict[int, list[str]] = {}
    for position, word in enumerate(sentence.squashed):
        is_name = sentence.marked[position]
        if may_be_typo(word) and (is_name or position not in named) and len(mended) < _MOST_TYPOS:
            near = sorted({other for snapshot in snapshots for other in snapshot.words_near(word)})
            found = [other for other in near if word + "s" == other or other + "s" == word]
            if near and word not in near:
                found = found or corrections(word, near, is_name=is_name)
            if found:
                mended[position] = found
    return mended


def _clippings(words: list[str]) -> Iterator[list[str]]:
    """The words cut short, as in "PEND" for pending and "Comp. Sci." for computer science."""
    choices = [[word[:size] for size in (3, 4, 5) if size < len(word) - 1] or [word] for word in words]
    return (clipped for clipped in map(list, product(*choices)) if clipped != words)


def _respellings(
    squashed: list[str], mended: dict[int, list[str]], start: int, end: int
) -> Iterator[list[str]]:
    slips = [position for position in mended if start <= position < end]
    choices = [{position: word} for position in slips for word in mended[position]]
    if len(slips) > 1:
        choices.append({position: mended[position][0] for position in slips})
    for choice in choices:
        yield [choice.get(at, squashed[at]) for at in range(start, end) if squashed[at]]
