"""From words to a network's inputs: word vectors, or a pretrained encoder's word pieces."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

Arrays: TypeAlias = dict[str, NDArray[Any]]
Words: TypeAlias = Sequence[str]

NGRAM_BUCKETS = 4096
_STEPS = np.linspace(-1, 1, 16, dtype=np.float32)
_LEVELS = 127 * _STEPS * (0.25 + 0.75 * _STEPS**2)
"""What half a byte can stand for. They lie closest near zero, as most of a vector's numbers do."""


class Lexicon(Protocol):
    def arrays(self, question: Words, names: Sequence[Words]) -> Arrays: ...

    def files(self) -> dict[str, bytes]:
        """Its parts of a model folder."""


def ngram_buckets(word: str) -> list[int]:
    padded = f"<{word}>".encode(errors="replace")
    grams = [padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1)]
    return [zlib.crc32(gram) % NGRAM_BUCKETS for gram in grams or [padded]]


class WordVectors:
    """Frozen vectors, in bytes or half bytes. An unknown word gets the mean of its letter n-grams'."""

    def __init__(self, stored: Arrays) -> None:
        self._stored = stored
        words = stored["words"].tobytes().decode().split("\n")
        self._rows = dict(zip(words, range(len(words)), strict=True))
        self.size: int = self._numbers([0]).shape[1]
        self.vector = lru_cache(maxsize=20_000)(self._vector)

    @classmethod
    def of(
        cls, words: Words, vectors: NDArray[np.float32], ngram_vectors: NDArray[np.float32]
    ) -> WordVectors:
        both = np.concatenate([vectors, ngram_vectors])
        scales = np.maximum(np.abs(both).max(1, keepdims=True), 1e-9) / 127
        return cls(
            {
                "words": np.frombuffer("\n".join(words).encode(), dtype=np.uint8),
                "vectors": np.round(both / scales).astype(np.int8),
                "scales": scales.astype(np.float32),
            }
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> WordVectors:
        return cls(safetensors.numpy.load(content))

    def files(self) -> dict[str, bytes]:
        return {"lexicon.safetensors": safetensors.numpy.save(self._stored)}

    def halved(self) -> WordVectors:
        """At half a byte a number, which is enough beside a pretrained encoder."""
        if "halves" in self._stored or self.size % 2:
            return self
        stored = dict(self._stored)
        nearest = np.searchsorted((_LEVELS[:-1] + _LEVELS[1:]) / 2, stored.pop("vectors")).astype(np.uint8)
        high, low = np.split(nearest, 2, axis=1)
        return WordVectors(stored | {"halves": high << 4 | low})

    def _numbers(self, rows: list[int]) -> NDArray[Any]:
        if "halves" in self._stored:
            return np.take(_LEVELS, np.concatenate(np.divmod(self._stored["halves"][rows], 16), axis=1))
        return self._stored["vectors"][rows]

    def _vector(self, word: str) -> NDArray[np.float32]:
        word = word.lower()
        known = self._rows.get(word)
        rows = [known] if known is not None else [bucket - NGRAM_BUCKETS for bucket in ngram_buckets(word)]
        vector: NDArray[np.float32] = (self._numbers(rows) * self._stored["scales"][rows]).mean(0)
        return vector

    def arrays(self, question: Words, names: Sequence[Words]) -> Arrays:
        """Each distinct word's vector once, and the question and names as row numbers; row 0 is padding."""
        rows = {"": 0}
        token_words = np.array([rows.setdefault(word, len(rows)) for word in question])
        name_words = np.zeros((len(names), max(map(len, names))), dtype=np.int64)
        for item, name in enumerate(names):
            name_words[item, : len(name)] = [rows.setdefault(word, len(rows)) for word in name]
        vectors = np.array([self.vector(word) for word in rows])
        vectors[0] = 0
        unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        similarity = np.einsum("wd,td->wt", unit, unit[token_words])[name_words].max(1)
        return {
            "vectors": vectors,
            "token_words": token_words,
            "name_words": name_words,
            "similarity": similarity,
        }


class WordPieces:
    """One sequence of pieces: the question, then every name, with no separators and positions restarted."""

    MAX_PIECES_PER_WORD = 4
    MAX_POSITION = 255

    def __init__(self, definition: bytes) -> None:
        from tokenizers import Tokenizer

        self._definition = definition
        self._tokenizer = Tokenizer.from_buffer(definition)
        self._tokenizer.no_padding()
        self._opening, *_, self._closing = self._tokenizer.encode("").ids
        self._pieces = lru_cache(maxsize=20_000)(self._split)

    def files(self) -> dict[str, bytes]:
        return {"tokenizer.json": self._definition}

    def _split(self, word: str) -> list[int]:
        pieces: list[int] = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        return pieces[: self.MAX_PIECES_PER_WORD] or [self._closing]

    def arrays(self, question: Words, names: Sequence[Words]) -> Arrays:
        """`piece_owners` numbers the tokens from 1 and then the items; the two markers belong to none."""
        rows = [(self._opening, 0, 0, 0)]
        for owner, word in enumerate(question, 1):
            for piece in self._pieces(word):
                rows.append((piece, min(len(rows), self.MAX_POSITION), 0, owner))
        rows.append((self._closing, min(len(rows), self.MAX_POSITION), 0, 0))
        for owner, name in enumerate(names, len(question) + 1):
            pieces = [piece for word in name for piece in self._pieces(word)]
            rows += [(piece, position, 1, owner) for position, piece in enumerate(pieces, 1)]
        ids, positions, segments, owners = np.array(rows).T
        return {
            "pieces": ids,
            "piece_positions": positions,
            "piece_segments": segments,
            "piece_owners": owners,
            "piece_mask": np.ones(len(rows), dtype=np.bool_),
        }


class VectorsAndPieces(NamedTuple):
    vectors: WordVectors
    pieces: WordPieces

    def arrays(self, question: Words, names: Sequence[Words]) -> Arrays:
        return self.vectors.arrays(question, names) | self.pieces.arrays(question, names)

    def files(self) -> dict[str, bytes]:
        return self.vectors.files() | self.pieces.files()
