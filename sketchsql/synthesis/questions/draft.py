"""A question and its query, before the last touches to either."""

from __future__ import annotations

from dataclasses import dataclass, replace

from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables, walk
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.measures import Measure
from sketchsql.synthesis.scopes import Scope, columns_of

LIMITS = {
    5: 10,
    10: 8,
    3: 7,
    2: 1,
    4: 0.7,
    20: 1.5,
    15: 0.7,
    7: 0.4,
    8: 0.4,
    6: 0.4,
    25: 0.4,
    50: 0.4,
    100: 0.3,
}


@dataclass(frozen=True)
class Draft:
    text: str
    query: q.Query | None


def with_period(author: Author, text: str, scope: Scope) -> str:
    if not scope.when:
        return text
    is_terse = len(text.split()) < 6 and not text.startswith(("how", "wh"))
    return author.say(
        "with_period", text=text, when=scope.when.text, bare=scope.when.bare if is_terse else None
    )


def over(author: Author, scope: Scope, select: q.Select, measure: Measure | None = None) -> q.Select:
    """The block under the scope's conditions, with the scope's table taking part."""
    select = replace(select, where=scope.where)
    own = scope.thing.table.name
    if measure and measure.rival:
        parts = [node.where for node in walk(select) if isinstance(node, q.Aggregate)]
        asked = {c.table for node in (select.where, *select.group_by, *parts) for c in columns_of(node)}
        require(asked - measure.rival.reach)
    if own not in author.context.graph.join_tree(named_tables(select)).tables:
        return replace(select, tables=(own,))
    return select


def draft(author: Author, text: str, scope: Scope, select: q.Select, measure: Measure | None = None) -> Draft:
    return Draft(with_period(author, text, scope), over(author, scope, select, measure))
