"""Stretches of the question that may be a value although no cell says so."""

from __future__ import annotations

from collections.abc import Iterator

from sketchsql.linking.tokens import Sentence

_SHORT = 4
_LONGEST_NAME = 12
_TITLES = frozenset({"dr", "mr", "mrs", "ms", "mx", "prof"})
_BREAKS = frozenset(',;?!"“”()=<>')
_NOT_IN_A_SHORT_VALUE = frozenset(
    "is are was were do does did has have had what which who whose whom that how where when "  # noqa: SIM905
    "than their".split()
)


def short_spans(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Spans that begin and end with a word of content: of a few words, or more if they are written as a name.

    What is written without spaces, such as an email address, counts as one word.
    """
    in_quotes = {
        position: (start, end) for start, end, _ in sentence.quotes for position in range(start, end)
    }
    for start in range(len(sentence)):
        if not sentence.is_content[start]:
            continue
        yield start, start + 1
        words = 1
        is_name = _is_name_like(sentence, start)
        is_phrase = True
        for last in range(start + 1, min(len(sentence), start + 2 * _LONGEST_NAME)):
            word = sentence.lower[last]
            if in_quotes.get(last) != in_quotes.get(start) or (
                word in _BREAKS and not (is_name and word == ",")
            ):
                break
            words += not sentence.is_glued(last)
            is_phrase = is_phrase and words <= _SHORT and word != "," and word not in _NOT_IN_A_SHORT_VALUE
            if sentence.is_content[last]:
                is_name = is_name and words <= _LONGEST_NAME and _is_name_like(sentence, last)
            elif word in _NOT_IN_A_SHORT_VALUE:
                is_name = False
            if not (is_name or is_phrase):
                break
            if sentence.is_content[last]:
                yield start, last + 1


def is_title(sentence: Sentence, position: int) -> bool:
    """Whether it is the "Dr" of "Dr. Lee", and so no value by itself."""
    name = position + 1 + (sentence.word(position + 1) == ".")
    return sentence.lower[position] in _TITLES and name < len(sentence) and sentence.is_content[name]


def is_fragment(sentence: Sentence, start: int, end: int) -> bool:
    """Whether the span is a title alone, or stops inside a code, as "B12" does in "B12.4"."""
    goes_on = sentence.word(end) == "." and sentence.is_glued(end + 1) and sentence.word(end + 1).isdigit()
    return goes_on or (end == start + 1 and is_title(sentence, start))


def _is_name_like(sentence: Sentence, position: int) -> bool:
    return sentence.marked[position] or sentence.lower[position][0].isdigit()
