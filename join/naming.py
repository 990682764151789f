"""What the names of tables and columns say about keys."""

from __future__ import annotations

from functools import lru_cache

from sketchsql.data.names import singular, split_identifier

KEY_WORDS = frozenset({"id", "identifier", "key", "code", "number", "no", "fk", "pk", "sk", "uuid", "guid"})


def words(name: str) -> tuple[str, ...]:
    return split_identifier(name) or (name.lower(),)


@lru_cache(maxsize=65536)
def stems(name: str) -> tuple[str, ...]:
    return tuple(map(singular, words(name)))
