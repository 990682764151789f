"""Keeps users' text from acting on a terminal."""

from __future__ import annotations


def printable(text: str) -> str:
    """The text with escape codes, line breaks and other unprintable characters spelt out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def printable_lines(text: str) -> str:
    """Like `printable`, but line breaks stay."""
    return "\n".join(map(printable, text.split("\n")))
