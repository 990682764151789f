"""Numbers in a question, in digits or in words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from sketchsql.linking.tokens import Sentence


def _numbered(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * position for position, word in enumerate(words.split())}


_CARDINALS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    0,
) | _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    1,
) | {"thirtieth": 30}
_SMALL = _CARDINALS | ORDINALS
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_SUFFIXES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "mil": 10**6, "b": 10**9, "bn": 10**9}
_LONE = {"half": 0.5, "once": 1, "single": 1, "twice": 2, "double": 2, "couple": 2, "thrice": 3, "triple": 3}
_DIGITS = re.compile(
    r"([0-9]{1,3}(?:,[0-9]{3}){1,6}(?:\.[0-9]+)?|[0-9]{0,20}\.[0-9]+|[0-9]{1,20})([a-z]{0,7})"
)
_CURRENCIES = frozenset("$€£¥₹")


class Amount(NamedTuple):
    start: int
    end: int
    value: int | float
    is_percent: bool = False


def find_numbers(sentence: Sentence) -> Iterator[Amount]:
    position = 0
    while position < len(sentence):
        read = _in_digits(sentence, position) or _in_words(sentence, position)
        if read is None:
            position += 1
            continue
        start, (end, value) = position, read
        if sentence.word(start - 1) in _CURRENCIES:
            start -= 1
        if _is_minus(sentence, start - 1):
            start, value = start - 1, -value
        percent = _percent_sign_length(sentence, end)
        yield Amount(start, end + percent, plain_number(value), is_percent=percent > 0)
        position = end + percent


def digits_and_suffix(word: str) -> tuple[Decimal, str] | None:
    """The number and the letters glued to it: 1500 and "kg" for "1,500kg"."""
    match = _DIGITS.fullmatch(word)
    return (Decimal(match[1].replace(",", "")), match[2]) if match else None


def plain_number(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)


def _is_minus(sentence: Sentence, position: int) -> bool:
    if sentence.word(position) in ("-", "−"):
        follows_number = sentence.word(position - 1)[-1:].isdigit()
        return sentence.is_glued(position + 1) and not sentence.is_glued(position) and not follows_number
    return sentence.word(position) == "negative"


def _percent_sign_length(sentence: Sentence, position: int) -> int:
    if sentence.word(position) in ("%", "percent", "pct"):
        return 1
    return 2 if sentence.lower[position : position + 2] == ["per", "cent"] else 0


def _in_digits(sentence: Sentence, position: int) -> tuple[int, Decimal] | None:
    if not (typed := digits_and_suffix(sentence.lower[position])):
        return None
    (value, suffix), end = typed, position + 1
    if suffix:  # a scale, an ordinal's ending or a unit
        return end, value * _SUFFIXES.get(suffix, _SCALES.get(suffix, 1))
    while scale := _scale(sentence.word(end)):
        value, end = value * scale, end + 1
        if scale > 100:
            break
    return end, value


def _scale(word: str) -> int | None:
    return _SCALES.get(word.removesuffix("s")) or (
        _SUFFIXES.get(word) if word in ("k", "mil", "bn") else None
    )


def _in_words(sentence: Sentence, position: int) -> tuple[int, Decimal] | None:
    word = sentence.lower[position]
    if (
        word == "half"
        and sentence.word(position + 1) == "a"
        and (scale := _scale(sentence.word(position + 2)))
    ):
        return position + 3, Decimal(scale) / 2
    if word in _LONE:
        return position + 1, Decimal(_LONE[word])
    if word == "a" and sentence.word(position + 1) in _SCALES:
        position += 1
    elif word not in _SMALL and word not in _SCALES:
        return None
    total = group = 0
    room = 100  # the next small number must be less than this: "twenty one" is one number, "two three" is two
    ceiling = 10**15
    end = position
    while word := sentence.word(position):
        if word in _SMALL and _SMALL[word] < room:
            group += _SMALL[word]
            room = 10 if _SMALL[word] >= 20 else 0
        elif (scale := _SCALES.get(word, ceiling)) <= 100 and group < 100:
            group, room = (group or 1) * scale, 100
        elif 100 < scale < ceiling:
            total, group, room, ceiling = total + (group or 1) * scale, 0, 100, scale
        elif position == end and (
            (word == "-" and room == 10) or (word == "and" and _continues(sentence, end))
        ):
            position += 1
            continue
        else:
            break
        end = position = position + 1
        if word in ORDINALS:
            break
    return end, Decimal(total + group)


def _continues(sentence: Sentence, position: int) -> bool:
    """Whether this "and" is that of "a hundred and five", not of "between one hundred and two hundred"."""
    ahead = sentence.lower[position + 1 : position + 4]
    return sentence.word(position - 1) in _SCALES and not any(word in _SCALES for word in ahead)
