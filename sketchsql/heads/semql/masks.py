"""Which productions may stand where. A skeleton's masks need no column, and any skeleton can be filled."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple, cast

from sketchsql.heads.literals import Wanted
from sketchsql.heads.semql.productions import BUCKETS, PARTS, PRODUCTIONS, Child, Production, Tree
from sketchsql.heads.semql.to_query import chain
from sketchsql.query import tree as q

MAX_NESTING = 3
MAX_ARITHMETIC_DEPTH = 3

DATE_WORDS = frozenset({*BUCKETS, *PARTS})
FUNCTIONS = frozenset(q.Function)
ARITHMETIC = frozenset({*q.Operation, "percentage"})
_MODIFIED = {
    "where": FUNCTIONS | {"overall", "distinct"},
    "overall": frozenset({"count", "sum", "distinct"}),
    "distinct": FUNCTIONS - {"median"},
}
_REST_ORDER = {"ungrouped": 0, "group": 0, "asc": 1, "desc": 1, "limit": 2, "per": 3, "join": 4, "end": 5}
_REST_AFTER = {
    "Order": frozenset(_REST_ORDER) - {"limit", "per"},
    "Superlative": frozenset(_REST_ORDER) - {"limit"},
}
_REST_UNORDERED = frozenset(_REST_ORDER) - {"asc", "desc", "per"}


class Role(IntEnum):
    """What the block at hand is to its parent."""

    TOP = 0
    LEFT_ARM = 1
    RIGHT_ARM = 2
    SUBQUERY = 3
    SUMMARISED = 4
    RELATED = 5


class Scope(NamedTuple):
    """What the tree above demands of a node."""

    role: Role = Role.TOP
    nesting: int = 0
    width: int = 0
    """How many items the block must have; 0 for any number."""
    star: bool = True
    """Whether `*` may be selected."""
    aggregates: bool = True
    selected: bool = False
    conjunct: bool = False
    """Whether only "and" lies between a Filter and its block."""
    depth: int = 0
    constant: Wanted | None = None
    """The literals that may stand for a whole expression."""
    distinct: bool = False
    words: frozenset[str] | None = None
    """The only words allowed."""
    under_z: bool = False
    """Z -> R -> Z would say nothing."""


@cache
def allowed(symbol: str, scope: Scope, has_columns: bool, has_dates: bool) -> list[Production]:
    """Never empty. The flags tell what the block can reach."""
    return [
        production
        for production in PRODUCTIONS
        if production.symbol == symbol
        and (scope.words is None or production.word in scope.words)
        and (_fits_expression(production, scope, has_columns, has_dates) if symbol == "A" else True)
        and _fits(production, scope)
    ]


def _fits(production: Production, scope: Scope) -> bool:
    can_nest = scope.nesting < MAX_NESTING
    match production.symbol, production.word:
        case "Z", "":
            return not scope.under_z
        case "Z", "summary":
            return scope.role in (Role.TOP, Role.SUBQUERY)
        case "R", _ if production.children == ("Z",):
            return can_nest and not scope.under_z
        case "F", _:
            return not (scope.width and production.children)
        case "N", _ if scope.width:
            items = production.children.count("A")
            return items < scope.width if "N" in production.children else items == scope.width
        case "Filter", "having":
            return scope.conjunct
        case "Filter", word if "R" in production.children or word.endswith("related"):
            return can_nest
    return True


def _fits_expression(production: Production, scope: Scope, has_columns: bool, has_dates: bool) -> bool:
    word = production.word
    if word in DATE_WORDS:
        return has_dates
    if word in ARITHMETIC:
        return scope.depth < MAX_ARITHMETIC_DEPTH
    if word in ("none", "value"):
        return word == "none" or scope.constant is not None
    if word == "median" and scope.nesting >= MAX_NESTING - 1:
        return False  # its subqueries, so far down, overflow SQLite's parser
    if word == "overall":
        return scope.aggregates and scope.selected
    if word == "where":
        return scope.aggregates and scope.nesting < MAX_NESTING
    return scope.aggregates and (has_columns or word == "count")


def child_scope(production: Production, scope: Scope, before: Sequence[Child]) -> Scope:
    """The scope of the child that follows those `before`."""
    child = production.children[len(before)]
    role, nesting = scope.role, scope.nesting
    match production.symbol, child:
        case "Z", _:
            return _in_query(production, scope, before)
        case "R", "Z":
            return scope._replace(nesting=nesting + 1, under_z=True)
        case ("R", "Select") | ("Select" | "F", _):
            return scope
        case "R", "Rest":
            return Scope(role, nesting, words=_REST_AFTER.get(production.children[-2], _REST_UNORDERED))
        case "R", _:
            return Scope(role, nesting, conjunct=True)
        case "N", "N":
            return scope._replace(width=scope.width and scope.width - len(before))
        case "N", _:
            return Scope(role, nesting, star=scope.star, selected=True)
        case "Rest", "Rest":
            return scope._replace(words=_rest_after(production.word, scope.words))
        case "Rest", "A" if production.word in ("group", "per"):
            words = DATE_WORDS | {"none"} if production.word == "per" else None
            return Scope(role, nesting, star=False, aggregates=False, words=words)
        case "Filter", "R":
            return Scope(Role.SUBQUERY, nesting + 1, width=1, star=False)
        case "Filter", "Filter" if production.word.endswith("related"):
            return Scope(Role.RELATED, nesting + 1, aggregates=False)
        case "Filter", "Filter":
            return scope._replace(conjunct=scope.conjunct and production.word == "and")
        case "A", _:
            return _in_expression(production, scope, before)
    return Scope(role, nesting, star=False, aggregates=scope.aggregates)


def _in_query(production: Production, scope: Scope, before: Sequence[Child]) -> Scope:
    if not production.word:
        return scope._replace(under_z=True)
    if not before:
        role = Role.RIGHT_ARM if scope.role == Role.RIGHT_ARM else Role.LEFT_ARM
        return Scope(
            scope.role if production.word == "summary" else role,
            scope.nesting,
            scope.width,
            False,
            under_z=True,
        )
    first = cast(Tree, before[0])
    if production.word == "summary":
        return Scope(Role.SUMMARISED, scope.nesting, star=all(link.word == "count" for link in chain(first)))
    items = first.subtrees[0].subtrees[0]
    width = sum(link.production.children.count("A") for link in chain(items))
    return Scope(Role.RIGHT_ARM, scope.nesting, width, star=False)


def _in_expression(production: Production, scope: Scope, before: Sequence[Child]) -> Scope:
    word = production.word
    inner = Scope(scope.role, scope.nesting, 0, False, scope.aggregates, scope.selected, depth=scope.depth)
    if word == "where" and before:
        return Scope(scope.role, scope.nesting + 1, aggregates=False)
    if word in _MODIFIED:
        words = _MODIFIED[word] & (scope.words or _MODIFIED[word]) if word == "distinct" else _MODIFIED[word]
        return inner._replace(words=words, distinct=word == "distinct")
    if word in ARITHMETIC:
        after_constant = bool(before) and cast(Tree, before[0]).word == "value"
        wanted = Wanted.NUMBER_OR_DAY if word in ("+", "-") else Wanted.NUMBER
        return inner._replace(depth=scope.depth + 1, constant=None if after_constant else wanted)
    # A bare column is the published production's business.
    return inner._replace(
        aggregates=False, words=DATE_WORDS | ARITHMETIC, depth=min(scope.depth, MAX_ARITHMETIC_DEPTH - 1)
    )


def _rest_after(word: str, words: frozenset[str] | None) -> frozenset[str]:
    stage = _REST_ORDER[word] + (word in ("ungrouped", "limit", "per"))
    return frozenset(other for other in words or () if _REST_ORDER[other] >= stage) - {"ungrouped"}
