"""The words inside table and column names."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

_PIECE = re.compile(r"A{2,}s(?![as])|A+(?![as])|A?[as]+|0+")  # matched against a name's shape
_SIGNS = {"#": " number ", "%": " percent ", "&": " and "}
_LONGEST_GLUED = 48
_LEADING_WORDS = frozenset({"is", "has", "to"})
_LINKING_WORDS = frozenset({"of", "to", "by", "in", "and"})
_PREPOSITIONS = frozenset({"at", "by", "to", "on"})
_ENDINGS = re.compile(r"(.+?)(name|code|type|number|count|price|cost|amount|status|id)|(.)(no|num|date|key)")

_IRREGULAR = {
    "people": "person", "children": "child", "men": "man", "women": "woman", "feet": "foot", "teeth": "tooth",
    "mice": "mouse", "indices": "index", "matrices": "matrix", "criteria": "criterion", "alumni": "alumnus",
    "analyses": "analysis", "diagnoses": "diagnosis", "theses": "thesis", "crises": "crisis", "ids": "id",
    "lives": "life", "wives": "wife", "knives": "knife", "shelves": "shelf", "halves": "half", "skus": "sku",
    "wolves": "wolf", "thieves": "thief", "heroes": "hero", "potatoes": "potato", "tomatoes": "tomato",
    "volcanoes": "volcano", "cargoes": "cargo", "menus": "menu", "cpus": "cpu", "taxis": "taxi",
    "apis": "api", "kpis": "kpi", "skis": "ski", "quizzes": "quiz",
}  # fmt: skip
_NOT_PLURAL = {"series", "species", "news", "alias", "atlas", "canvas", "bias", "lens", "does", "always"}
_KEEPS_E = {"movie", "cookie", "calorie", "rookie", "goalie", "hoodie", "pie", "tie", "cache", "niche"}
_TAKES_ES = {"status", "bus", "campus", "bonus", "virus", "census", "alias", "gas", "lens", "canvas"}


def _read_lists(name: str) -> list[list[str]]:
    """The paragraphs of a bundled file, each without its heading."""
    paragraphs = Path(__file__).with_name(name).read_text(encoding="utf-8").split("\n\n")
    return [paragraph.splitlines()[1:] for paragraph in paragraphs]


_PARTS, _WHOLE = (frozenset(" ".join(lines).split()) for lines in _read_lists("words.txt"))
_ABBREVIATIONS = {short: words for short, *words in map(str.split, _read_lists("abbreviations.txt")[0])}


@lru_cache(maxsize=65536)
def split_identifier(name: str) -> tuple[str, ...]:
    """The lower-case words of a name, with abbreviations spelled out: "StuID" gives ("student", "id")."""
    text = "".join(_SIGNS.get(character, character) for character in name)
    text = re.sub(r"(?<![A-Za-z])[FLM]Name|WiFi", lambda match: match[0].capitalize(), text)
    pieces = (text[match.start() : match.end()] for match in _PIECE.finditer("".join(map(_shape, text))))
    words = [word for piece in pieces for word in _unglue(piece.lower())]
    return tuple(word for index in range(len(words)) for word in _spell_out(words, index)) or (name,)


def is_known_word(word: str) -> bool:
    """Whether a lower-case word is in the small vocabulary that names are split with."""
    return _is_form_of(word, _PARTS) or _is_form_of(word, _WHOLE)


def _shape(character: str) -> str:
    """A capital, a digit, a plural's "s" (as in "userIDs"), another letter or its accent, or a gap."""
    category = unicodedata.category(character)
    if category[0] in "LM":
        return "A" if category == "Lu" else "s" if character == "s" else "a"
    return "0" if category[0] == "N" else " "


def _spell_out(words: list[str], index: int) -> list[str]:
    word, following = words[index], words[index + 1 :]
    if word == "no" and following[:1] == ["of"]:
        return ["number"]
    place = "^" if following else "$" if index else ""
    if spelled := _ABBREVIATIONS.get(word) or _ABBREVIATIONS.get(word + place):
        return spelled
    if spelled := _ABBREVIATIONS.get(singular(word)):
        return [*spelled[:-1], re.sub(r"y$", "ie", spelled[-1]) + "s"]
    return [word]


@lru_cache(maxsize=65536)
def _unglue(piece: str) -> tuple[str, ...]:
    """The fewest known words that spell a piece; failing that, an unknown start and a telling ending."""
    if len(piece) > _LONGEST_GLUED or _is_part(piece) or _is_form_of(piece, _WHOLE):
        return (piece,)
    best: dict[int, tuple[str, ...]] = {0: ()}
    for end in range(2, len(piece) + 1):
        splits = [
            (*before, piece[start:end])
            for start, before in best.items()
            if _fits(piece[start:end], before, is_last=end == len(piece))
        ]
        if splits:  # on a tie the longest last word wins: "line stop", not "lines top"
            best[end] = min(splits, key=len)
    if len(piece) in best:
        return best[len(piece)]
    ending = _ENDINGS.fullmatch(piece)
    if ending and not re.search(r"[aeiou]id$", piece[1:]):  # android, liquid, mermaid
        return tuple(filter(None, ending.groups()))
    return (piece,)


def _fits(word: str, before: tuple[str, ...], *, is_last: bool) -> bool:
    if _is_part(word) or (word + ("$" if is_last else "^") in _ABBREVIATIONS and bool(before) == is_last):
        return True
    if not before:
        return word in _LEADING_WORDS
    if not is_last:
        return word in _LINKING_WORDS
    return word in ("id", "ids", "url") or (word in _PREPOSITIONS and before[-1].endswith(("ed", "id", "ip")))


@lru_cache(maxsize=65536)
def _is_part(word: str) -> bool:
    return word in _ABBREVIATIONS or singular(word) in _ABBREVIATIONS or _is_form_of(word, _PARTS)


def _is_form_of(word: str, known: frozenset[str]) -> bool:
    if word in known or singular(word) in known:
        return True
    stem = re.sub(r"(ed|ing)$", "", word)
    undoubled = re.sub(r"(.)\1$", r"\1", stem)
    return len(stem) > 2 and stem != word and not known.isdisjoint((stem, stem + "e", undoubled))


@lru_cache(maxsize=65536)
def singular(word: str) -> str:
    """The singular of a lower-case English noun. Any other word comes back as it is, or nearly."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith(("smen", "rmen")):
        return word[:-2] + "an"
    if len(word) < 4 or word in _NOT_PLURAL or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word[:-1] in _KEEPS_E:
        return word[:-1]
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "zzes")) or word.removesuffix("es") in _TAKES_ES:
        return word[:-2]
    return word[:-1]
