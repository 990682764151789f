"""Merging the heads' candidates into one ranked list."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sketchsql.inference.parse import Parse, ScoredQuery
from sketchsql.query import tree as q
from sketchsql.query.unordered import unordered

if TYPE_CHECKING:  # the search needs numpy, which asking loads only with a model
    from sketchsql.heads.search import Found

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
    share = -math.log(len(found_by_head))
    paths = (
        ScoredQuery(found.query, found.log_probability + share, found.literals, (head,))
        for head, candidates in found_by_head.items()
        for found in candidates
    )
    return Parse(merged(paths, unordered), 0.5 + math.tanh(answerable_logit / 2) / 2)


def merged(queries: Iterable[ScoredQuery], meaning: Callable[[q.Query], q.Query]) -> tuple[ScoredQuery, ...]:
    """Those that mean the same become the likeliest of them, with the probability of all. The best first."""
    alike: dict[q.Query, list[ScoredQuery]] = {}
    for scored in queries:
        alike.setdefault(meaning(scored.query), []).append(scored)
    distinct = []
    for ways in alike.values():
        best = max(ways, key=lambda way: way.log_probability)
        gain = math.log(sum(math.exp(way.log_probability - best.log_probability) for way in ways))
        heads = tuple(dict.fromkeys(head for way in ways for head in way.heads))
        distinct.append(replace(best, log_probability=best.log_probability + gain, heads=heads))
    return tuple(sorted(distinct, key=lambda scored: -scored.log_probability))
