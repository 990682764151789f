"""The templates in words/, and their expansion into text.

In a template, `(a|b|)` is a choice, `{slot}` is text that the caller gives and `<name>` is another phrase.
An alternative that starts with `3*` is three times as likely, and one that starts with `~` is held out.
An alternative is passed over if it needs a slot that was not given.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

Slots = Mapping[str, str | None]

_PHRASE_FILES = ("filters", "measures", "questions", "unanswerable")
_TOKEN = re.compile(r"[(|)]|\{\w+\}|<[a-z][\w.]*>|[^(|){<]+|<")
_MARKS = re.compile(r"(~?)(?:(\d+)\*)?")


@dataclass(frozen=True)
class Alternative:
    parts: tuple[str | Choice, ...]
    weight: int
    held_out: bool


@dataclass(frozen=True)
class Choice:
    alternatives: tuple[Alternative, ...]


def read_words(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{name}.toml").read_text(encoding="utf-8"))


def _alternative(parts: list[str | Choice]) -> Alternative:
    first = parts[0] if parts else None
    if isinstance(first, str) and (marks := _MARKS.match(first)):
        return Alternative((first[marks.end() :], *parts[1:]), int(marks[2] or 1), bool(marks[1]))
    return Alternative(tuple(parts), 1, held_out=False)


def _parse(tokens: Iterator[str]) -> Choice:
    alternatives: list[list[str | Choice]] = [[]]
    for token in tokens:
        if token == ")":
            break
        if token == "|":
            alternatives.append([])
        else:
            alternatives[-1].append(_parse(tokens) if token == "(" else token)
    return Choice(tuple(map(_alternative, alternatives)))


def _named_phrases(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Choice]]:
    for key, entry in section.items():
        if isinstance(entry, dict):
            yield from _named_phrases(entry, f"{prefix}{key}.")
        else:
            template = entry if isinstance(entry, str) else "|".join(entry)
            yield prefix + key, _parse(iter(_TOKEN.findall(template)))


@cache
def phrases() -> dict[str, Choice]:
    return {name: choice for file in _PHRASE_FILES for name, choice in _named_phrases(read_words(file))}


class Phrasebook:
    """Words a phrase at random. With `held_out`, it prefers the wordings that it otherwise never uses."""

    def __init__(self, random: Random, held_out: bool = False) -> None:
        self._random = random
        self._held_out = held_out
        self._phrases = phrases()

    def word(self, name: str, slots: Slots) -> str | None:
        """None if there is no such phrase, or every wording of it needs a slot that is missing."""
        choice = self._phrases.get(name)
        text = self._choose(choice, slots) if choice else None
        return None if text is None else " ".join(text.split())

    def _choose(self, choice: Choice, slots: Slots) -> str | None:
        for held_out in (True, False) if self._held_out else (False,):
            left = [option for option in choice.alternatives if option.held_out == held_out]
            while left:
                [index] = self._random.choices(range(len(left)), [option.weight for option in left])
                if (text := self._fill(left.pop(index), slots)) is not None:
                    return text
        return None

    def _fill(self, alternative: Alternative, slots: Slots) -> str | None:
        texts = []
        for part in alternative.parts:
            if isinstance(part, Choice):
                text = self._choose(part, slots)
            elif part.startswith("{"):
                text = slots.get(part[1:-1])
            elif part.startswith("<") and part.endswith(">"):
                text = self._choose(self._phrases[part[1:-1]], slots)
            else:
                text = part
            if text is None:
                return None
            texts.append(text)
        return "".join(texts)
