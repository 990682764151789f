"""When two pieces of text are the same value, or forms of the same word."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from sketchsql.data.names import singular

# Signs that tell values apart stay in their word: 1.5, -3, C++, C#, A-.
_WORD = re.compile(r"(?:^-)?\d+(?:\.\d+)+|^-\d+|\b[a-z]{1,2}-$|[^\W_]+(?:[+#]+(?!\w))?")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_DIGITS = re.compile(r"\d+")
_SHORT_SYLLABLE = re.compile(r"[^aeiou]+[aeiou][^aeiouwxy]")
_VOWEL = re.compile(r"[aeiouy]")
_LATIN_ACCENTS = dict.fromkeys(range(0x300, 0x370), "")
_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "", "‘": ""}
)
_PHONE_DIGITS = 7


def fold(text: str) -> str:
    """Lower case, without accents or apostrophes."""
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).translate(_LATIN_ACCENTS).translate(_UNDECOMPOSED)
    return text.replace("'", "").replace("&", " and ")


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text).strip())


def squash(text: str) -> str:
    """Letters and digits alone. The squashed parts of a text add up to the squashed whole."""
    return _NOT_ALPHANUMERIC.sub("", fold(text))


@lru_cache(maxsize=1 << 12)
def index_key(squashed: str) -> str:
    """Shared by all spellings and inflections of a value, and by a few strangers for callers to weed out."""
    key = squashed.rstrip("seiy").removesuffix("ing").removesuffix("ed").rstrip("seiy")
    if len(key) < 2:
        return squashed[:2]
    return key[:-1] if key[-1] == key[-2] and key[-1].isalpha() else key


def same_spelling(first: list[str], second: list[str]) -> bool:
    """Whether the words differ only in spacing: "U.S.A." is "USA", but "Ann Ali" is not "Anna Li"."""
    if first == second:
        return True
    if len(first) == len(second) or "".join(first) != "".join(second):
        return False
    digits = _DIGITS.findall(" ".join(first))
    return digits == _DIGITS.findall(" ".join(second)) or sum(map(len, digits)) >= _PHONE_DIGITS


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """What a lower-case word shares with its inflections: rate, rated, rating (after Porter, 1980)."""
    word = singular(word)
    base = word.removesuffix("ing") if word.endswith("ing") else word.removesuffix("ed")
    if base != word and _VOWEL.search(base) and not word.endswith("eed"):
        word = base + "e" if _SHORT_SYLLABLE.fullmatch(base) else base
    if len(word) > 2 and word[-1] == "e" and not _SHORT_SYLLABLE.fullmatch(word[:-1]):
        word = word[:-1]
    if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha():
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 3 and word[-1] == "y" else word


def same_stems(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two lists of words differ only by inflection. Codes of two letters have none."""
    if first == second:
        return True
    if not first or not second or min(len(first[-1]), len(second[-1])) <= 2:
        return False
    if len(first) != len(second):
        return first[-1].isalpha() and stem("".join(first)) == stem("".join(second))
    return all(stem(one) == stem(other) for one, other in zip(first, second, strict=True))


def holds(cell: list[str], words: list[str]) -> bool:
    """Whether the words stand together in the cell, in some inflection."""
    return any(
        same_stems(cell[start : start + len(words)], words) for start in range(len(cell) - len(words) + 1)
    )


def signs(text: str) -> str:
    """What words leave out but values differ by: the < of "<18", a currency, a script's vowel marks."""
    return "".join(c for c in fold(text) if c in "<>≤≥" or unicodedata.category(c) in ("Sc", "Mn", "Mc"))


def same_value(first: str, second: str) -> bool:
    """Whether two texts are spellings of one value."""
    if words := words_of(second):
        return same_spelling(words_of(first), words) and signs(first) == signs(second)
    return first.strip() == second.strip()
