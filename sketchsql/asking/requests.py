"""Checks that a query does what the question's grammar asks, and that its types make sense."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sketchsql.asking.doubts import Doubt, Ground
from sketchsql.asking.nearest import column_name
from sketchsql.context import Context
from sketchsql.data.schema import ColumnType
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q
from sketchsql.query.walk import walk

_UNITS = {"dai": "day", "annual": "year"}
_PER_UNIT = re.compile(
    r"\b(?:(?:by|per|each|every) (day|week|month|quarter|year)\b(?! of)"
    r"|(dai|week|month|quarter|year|annual)ly)"
)
_IN_TOTAL = re.compile(r"\b(?:in total|altogether)\b")
_WHICH = re.compile(r"(?:which|who)\b(?!.*\b(?:how many|number|count)\b)")
_NEGATION = re.compile(
    r"\b(?:(?<!\bor )not(?! only)|n't|never|except|neither|non|nobody|nothing|missing"
    r"|excl(?:ude|uding)?|other than|(?:apart|aside) from"
    r"|(?<!with or )(?<!with and )without(?! (?:dup|repe))"
    r"|no(?! (?:\.|of|matter|more|less|fewer|\w+er than)))\b"
)


class _Hint(NamedTuple):
    words: re.Pattern[str]
    is_met_by: Callable[[q.Node], bool]


def _function(*functions: q.Function) -> Callable[[q.Node], bool]:
    return lambda node: (
        (isinstance(node, q.Aggregate) and node.function in functions)
        or (isinstance(node, q.Summary) and any(function in functions for function in node.functions))
    )


def _divides(node: q.Node) -> bool:
    return isinstance(node, q.Arithmetic) and node.operation is q.Operation.DIVIDE


def _extreme(function: q.Function) -> Callable[[q.Node], bool]:
    descending = function is q.Function.MAX
    return lambda node: (
        _function(function)(node) or (isinstance(node, q.SortKey) and node.descending == descending)
    )


def _compares(*comparators: str) -> Callable[[q.Node], bool]:
    return lambda node: isinstance(node, q.Comparison) and node.comparator in comparators


def _negates(node: q.Node) -> bool:
    return (
        isinstance(node, q.Not | q.Missing)
        or node in (q.Flag(False), q.Number(0))
        or (isinstance(node, q.Comparison) and node.comparator is not q.Comparator.EQ and not _is_dated(node))
        or (isinstance(node, q.Text) and bool(re.match(r"(?i)$|0$|f$|false|n|un|in", node.value)))
        or (isinstance(node, q.Compound) and node.operator is q.SetOperator.EXCEPT)
    )


def _is_dated(node: q.Comparison) -> bool:
    """ "No orders since March" is not met by the "since"."""
    return isinstance(node.right, q.Period) and node.comparator in (q.Comparator.GE, q.Comparator.GT)


_HINTS = tuple(
    _Hint(re.compile(rf"\b(?:{words})\b"), is_met_by)
    for words, is_met_by in {
        "average|avg|mean": lambda node: _function(q.Function.AVG)(node) or _divides(node),
        "percent|percentage|share|proportion|fraction|ratio": _divides,
        "how many|number of|count": _function(q.Function.COUNT, q.Function.SUM),
        "total|sum": _function(q.Function.COUNT, q.Function.SUM),
        "(?<!at )most|highest|largest|biggest|greatest|maximum|max|latest|descending": _extreme(
            q.Function.MAX
        ),
        "(?<!at )least|lowest|smallest|fewest|cheapest|minimum|min|earliest|ascending": _extreme(
            q.Function.MIN
        ),
        "top|bottom|sorted|sort|ordered by|alphabetical(?:ly)?": lambda node: isinstance(node, q.SortKey),
        "(?<!no )(?<!not )(?:more|greater|higher|larger) than|above|after|since": _compares(">", ">="),
        "(?<!no )(?<!not )(?:less|fewer|lower|smaller) than|below|before": _compares("<", "<="),
        "per|for each|in each": lambda node: (
            isinstance(node, q.Select) and (len(node.items) > 1 or bool(node.group_by))
        ),
        "or": lambda node: isinstance(node, q.Or | q.InList | q.Compound) or _compares("<=", ">=")(node),
    }.items()
)


def unmet_requests(
    sentence: Sentence, is_used: Callable[[int], bool], query: q.Query, context: Context
) -> Iterator[Doubt]:
    """`is_used` tells the tokens that stand for a name or a value, which ask for nothing."""
    text = " ".join("_" if is_used(at) else word for at, word in enumerate(sentence.lower))
    nodes = list(walk(query))
    if (found := _NEGATION.search(text)) and not any(map(_negates, nodes)):
        word = "not" if found[0] == "n't" else found[0]
        yield Doubt(Ground.UNMET_REQUEST, f'The question says "{word}", but the query excludes nothing.')
    if re.search(r"\bmedian\b", text) and not any(map(_function(q.Function.MEDIAN), nodes)):
        yield Doubt(Ground.UNMET_REQUEST, 'The question says "median", but the query takes none.')
    if (found := _IN_TOTAL.search(text)) and not any(
        isinstance(node, q.Aggregate | q.Arithmetic) for node in nodes
    ):
        yield Doubt(Ground.UNMET_REQUEST, f'The question says "{found[0]}", but the query adds nothing up.')
    if (found := _WHICH.match(text)) and _is_one_count(query):
        yield Doubt(Ground.UNMET_REQUEST, f'The question asks "{found[0]}", but the query only counts.')
    for found in _PER_UNIT.finditer(text):
        unit = _UNITS.get(found[1] or found[2], found[1] or found[2])
        if not any(_is_per(unit, node, context) for node in nodes):
            # "Monthly fee" may name an amount, where "fees by month" cannot.
            ground = Ground.UNMET_REQUEST if found[1] or _adds_up(nodes) else Ground.UNMET_HINT
            yield Doubt(ground, f'The question says "{found[0]}", but the query does not go by {unit}.')
    for hint in _HINTS:
        if hint.words.search(text) and not any(map(hint.is_met_by, nodes)):
            yield Doubt(Ground.UNMET_HINT)


def wrong_types(query: q.Query, context: Context) -> Iterator[Doubt]:
    for node in walk(query):
        match node:
            case q.Aggregate(q.Function.SUM | q.Function.AVG | q.Function.MEDIAN, q.Column() as column):
                kind = context.schema.column(column.table, column.name).type
                if context.linker.words(column)[-1] == "id":
                    yield Doubt(Ground.WRONG_TYPE, f"The query calculates with {column_name(column)}, a key.")
                elif (
                    kind is not ColumnType.BOOLEAN
                    and kind is not ColumnType.NUMBER
                    and context.database.has_rows
                ):
                    note = f"The query calculates with {column_name(column)}, which does not hold numbers."
                    yield Doubt(Ground.WRONG_TYPE, note)


def _is_one_count(query: q.Query) -> bool:
    match query:
        case q.Select((q.Aggregate(q.Function.COUNT),)):
            return True
    return False


def _adds_up(nodes: list[q.Node]) -> bool:
    return any(map(_function(q.Function.SUM, q.Function.COUNT), nodes))


def _is_per(unit: str, node: q.Node, context: Context) -> bool:
    match node:
        case q.DateBucket():
            return node.unit == unit
        case q.DatePart():
            return unit in node.part
        case q.Select(group_by=keys) if unit == "day":
            return any(isinstance(k, q.Column) and "date" in context.linker.words(k) for k in keys)
        case q.Column():
            return any(word.startswith(unit[:4]) for word in context.linker.words(node))
    return False
