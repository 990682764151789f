"""Suggestions for a mistyped name."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, with a leading space. Empty when nothing is close."""
    spellings = {option.lower(): option for option in known}
    close = get_close_matches(name.lower(), spellings, n=3, cutoff=0.5)
    likeness = [SequenceMatcher(None, option, name.lower()).ratio() for option in close]
    close = [option for option, own in zip(close, likeness, strict=True) if own >= likeness[0] - 0.1]
    return " Did you mean " + " or ".join(f'"{spellings[option]}"' for option in close) + "?" if close else ""
