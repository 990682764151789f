"""Linking a value to a column through ConceptNet: "Masters" is a degree, so it may belong in `degree`."""

from __future__ import annotations

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from sketchsql.data.errors import InputError
from sketchsql.data.names import singular
from sketchsql.data.values_text import words_of

_RELATIONS = ("/r/IsA", "/r/RelatedTo")
_ENGLISH = "/c/en/"


class Concepts:
    """For each English term, those that it is a kind of or is related to."""

    def __init__(self, edges: dict[str, str]) -> None:
        """A term's neighbours are one string, parted by tabs, which loads far faster than a list."""
        self._edges = edges

    @classmethod
    def read(cls, path: Path) -> Concepts:
        """From ConceptNet's assertions file, which may be gzipped."""
        try:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
                edges = _english_edges(lines, path)
        except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
            raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
        if not edges:
            raise InputError(f"{path} holds no English IsA or RelatedTo assertion.")
        return cls({term: "\t".join(sorted(others)) for term, others in edges.items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> Concepts:
        return cls(json.loads(content))

    def to_bytes(self) -> bytes:
        return json.dumps(self._edges, separators=(",", ":")).encode()

    def of(self, value: str) -> set[str]:
        """The neighbours of a value, each as a `term`."""
        neighbours = self._edges.get(term(words_of(value)))
        return set(neighbours.split("\t")) if neighbours else set()


def term(words: Sequence[str]) -> str:
    return " ".join(map(singular, words))


def _english_edges(lines: Iterable[str], path: Path) -> dict[str, set[str]]:
    edges: dict[str, set[str]] = defaultdict(set)
    for number, line in enumerate(lines, 1):
        match line.rstrip().split("\t"):
            case [_, relation, start, end, *_]:
                if relation in _RELATIONS and start.startswith(_ENGLISH) and end.startswith(_ENGLISH):
                    edges[_term_of(start)].add(_term_of(end))
            case [text, *_] if text:
                raise InputError(
                    f"{path}, line {number}: not a ConceptNet assertion, "
                    "whose URI, relation, start and end are parted by tabs."
                )
    return edges


def _term_of(uri: str) -> str:
    return term(words_of(uri.split("/")[3].replace("_", " ")))
