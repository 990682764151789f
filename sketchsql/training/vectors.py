"""Reading word vectors, and fitting the fallback for words that they lack."""

from __future__ import annotations

import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sketchsql.data.errors import InputError
from sketchsql.inference.lexicon import NGRAM_BUCKETS, WordVectors, ngram_buckets

MAX_WORDS = 100_000
RIDGE = 0.02


def read_vectors(path: Path) -> WordVectors:
    """GloVe or word2vec, as text or as `.bin`, gzipped or not. The files list common words first."""
    from gensim import utils
    from gensim.models import KeyedVectors

    try:
        with utils.open(path, "rb") as file:
            has_header = len(file.readline().split()) == 2
        loaded = KeyedVectors.load_word2vec_format(
            path, binary=".bin" in path.suffixes, no_header=not has_header, limit=MAX_WORDS
        )
    except (OSError, ValueError, EOFError, TypeError, zlib.error) as error:
        raise InputError(f"{path}: cannot read it as GloVe or word2vec vectors: {error}") from None
    rows: dict[str, int] = {}
    for row, word in enumerate(loaded.index_to_key):
        if word is not None:
            rows.setdefault(word.lower(), row)
    words, vectors = list(rows), loaded.vectors[list(rows.values())]
    return WordVectors.of(words, vectors, _ngram_vectors(words, vectors))


def _ngram_vectors(words: list[str], vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Ridge regression of each known word's vector on the mean of its letter n-grams."""
    from scipy.sparse import coo_array
    from sklearn.linear_model import ridge_regression

    buckets = [ngram_buckets(word) for word in words]
    sizes = np.array([len(found) for found in buckets])
    positions = (np.repeat(np.arange(len(words)), sizes), np.concatenate(buckets))
    shares = coo_array((np.repeat(1 / sizes, sizes), positions), shape=(len(words), NGRAM_BUCKETS)).tocsr()
    fitted: NDArray[np.float32] = ridge_regression(shares, vectors, RIDGE, solver="cholesky").T
    return fitted.astype(np.float32)
