"""Merging the heads' candidates into one ranked list."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from sketchsql.heads.search import Found
from sketchsql.inference.parse import Parse, ScoredQuery
from sketchsql.query import tree as q
from sketchsql.query.unordered import unordered

SURE = math.log(0.6)


def consulted(heads: Iterable[str], search: Callable[[str], list[Found]]) -> dict[str, list[Found]]:
    """Ask the heads in turn, until one is sure. A further head seldom overturns that, and costs as much."""
    found = {}
    for head in heads:
        found[head] = search(head)
        if found[head][0].log_probability > SURE:
            break
    return found


def pooled(found_by_head: Mapping[str, Sequence[Found]], answerable_logit: float) -> Parse:
    """A Query's probability is its mean over the heads, summed over the paths that lead to it."""
    paths: dict[q.Query, list[tuple[str, Found]]] = {}
    for head, candidates in found_by_head.items():
        for found in candidates:
            paths.setdefault(unordered(found.query), []).append((head, found))
    queries = []
    for ways in paths.values():
        best = max((found for _, found in ways), key=lambda found: found.log_probability)
        share = sum(math.exp(found.log_probability - best.log_probability) for _, found in ways)
        log_probability = best.log_probability + math.log(share / len(found_by_head))
        queries.append(
            ScoredQuery(best.query, log_probability, best.literals, tuple(dict.fromkeys(h for h, _ in ways)))
        )
    queries.sort(key=lambda scored: -scored.log_probability)
    return Parse(tuple(queries), 0.5 + math.tanh(answerable_logit / 2) / 2)
