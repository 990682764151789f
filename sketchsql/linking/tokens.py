"""Cutting a question into words, numbers and punctuation."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from sketchsql.data.values_text import squash
from sketchsql.linking.links import Token
from sketchsql.linking.vocabulary import STOP_WORDS

_TOKEN = re.compile(
    r"""
      \d{4}[-/.]\d\d?[-/.]\d\d?(?!\d) | \d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)(?![\d.-]*\d)   # a date
    | \d\d?:\d\d(?::\d\d)?(?:[ap]m\b)?                                  # a time
    | (?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)? | \d+\.\d+ | (?<![\w.])\.\d+)[a-z]*
    | (?:[a-z]\.){2,}                                                   # U.S.
    | [a-z]+?(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|re|ve|d|ll|m)\b
    | [a-z]{1,2}(?:[+\#]+|-)(?![\w+\#-])                                # C++, A-
    | [\w\u0300-\u036f]+(?:['’](?!(?:s|re|ve|d|ll|m)\b)\w+)*            # O'Brien
    | [<>!]= | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(
    r"""(?<!\w)(?: "([^"]+)" | [“”]([^“”]+)[“”] | (?:``|'')(.+?)'' | `([^`]+)`
                 | ['‘’]((?:[^'‘’]|(?<=\w)['’](?=\w))+)['‘’] )(?!\w)""",
    re.VERBOSE,
)


def tokenize(question: str) -> tuple[Token, ...]:
    return tuple(Token(match[0], match.start(), match.end()) for match in _TOKEN.finditer(question))


class Sentence:
    """A question's tokens, with what the linker's parts need to know of each."""

    def __init__(self, question: str) -> None:
        self.question = question
        self.tokens = tokenize(question)
        self.lower = [token.text.lower().replace("’", "'") for token in self.tokens]
        self.squashed = [squash(token.text) for token in self.tokens]
        """Empty for punctuation."""
        self.quotes = list(self._quotes())
        """The tokens between each pair of quotation marks, and their text."""
        quoted = {position for start, end, _ in self.quotes for position in range(start, end)}
        capitalised = [self._is_capitalised(position) for position in range(len(self))]
        self.marked = [position in quoted or capital for position, capital in enumerate(capitalised)]
        """Whether quotation marks or capitals set the token apart as a name or a code."""
        self.is_content = [
            bool(self.squashed[at])
            and word != "&"
            and (capitalised[at] or word not in STOP_WORDS or self._is_cited(at))
            for at, word in enumerate(self.lower)
        ]

    def __len__(self) -> int:
        return len(self.tokens)

    def text(self, start: int, end: int) -> str:
        return self.question[self.tokens[start].start : self.tokens[end - 1].end]

    def word(self, position: int) -> str:
        """The token in lower case, or nothing beyond either end."""
        return self.lower[position] if 0 <= position < len(self.lower) else ""

    def is_glued(self, position: int) -> bool:
        """Whether the token follows the one before with no space."""
        return 0 < position < len(self) and self.tokens[position - 1].end == self.tokens[position].start

    def _is_cited(self, position: int) -> bool:
        """Whether a stop word is used as a value: "the letter a", "in the us", "category other"."""
        word, before = self.lower[position], self.word(position - 1)
        if before in ("letter", "word"):
            return word not in ("in", "of", "is", "as", "that", "with", "and", "or", "at")
        if word in ("us", "it"):
            return before in ("the", "in")
        return word in ("a", "other", "none", "on", "off") and not any(self.squashed[position + 1 :])

    def _is_capitalised(self, position: int) -> bool:
        text = self.tokens[position].text
        if text == self.lower[position] or text == "I" or not text[0].isalpha() or self.question.isupper():
            return False
        opens_sentence = position == 0 or self.lower[position - 1] in ".?!"
        return not opens_sentence or text[1:] != text[1:].lower()

    def _quotes(self) -> Iterator[tuple[int, int, str]]:
        starts = [token.start for token in self.tokens]
        for match in _QUOTED.finditer(self.question):
            inside = match.lastindex or 0
            start, end = (bisect_left(starts, offset) for offset in match.span(inside))
            if start < end:
                yield start, end, match[inside].strip()
