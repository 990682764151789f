"""Comparisons, sort orders and spans of time that the question spells out. Its words overrule the model."""

from __future__ import annotations

import re
from dataclasses import replace

from sketchsql.asking.shapes import is_date
from sketchsql.context import Context
from sketchsql.linking.links import Linking, LiteralKind, NameMatch, covered
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q
from sketchsql.query.walk import transform, walk

_MORE = r"\b(?:more|greater|higher|larger|bigger|longer|heavier|taller|deeper|wider) than"
_LESS = r"\b(?:less|fewer|lower|smaller|shorter|lighter|cheaper) than"
_NOT = r"\b(?:no|not|n't)"
_ENDS_THERE = r"\b(?! than| \d)"
_BOUNDS = {
    ">=": rf"(?:at least|{_NOT} {_LESS}|{_MORE} or equal to) #|# (?:or more|or over|and up){_ENDS_THERE}",
    "<=": rf"(?:at most|{_NOT} {_MORE}|{_LESS} or equal to) #|# or (?:less|fewer|under){_ENDS_THERE}",
    ">": rf"(?<!equal or )(?<!equal to or ){_MORE} #(?! or equal)",
    "<": rf"(?<!equal or )(?<!equal to or ){_LESS} #(?! or equal)",
}
"""`#` stands for the number."""
_NEGATIVE = re.compile(r"\b(?:no|not|n't|never|none|without|except|exclud\w+|only|all of|every|always)\b")

_BIG = "highest|largest|biggest|greatest|heaviest|deepest|tallest|widest|thickest|dearest|priciest"
_SMALL = "lowest|smallest|fewest|lightest|shallowest|narrowest|thinnest|cheapest"
_OLD, _NEW = "oldest|eldest", "youngest|newest"
_EARLY, _LATE = "earliest", "latest|most recent(?:ly)?"
_ANY_END = re.compile(
    r"\b(?:\w{3,}est|most|least|first|last|top|bottom|\w+(?:scend|creas)ing|reversed?|alphabetic\w*|lexico\w+)\b"
)
_SPAN = re.compile(r"\b(\w+est|high|low|old|young) to (?:the )?(?:\w+est|high|low|old|young)\b")
_COUNTS_DOWN = frozenset({"rank", "ranking", "position", "place", "priority", "grade", "level", "seed"})
"""The highest of these may be the smallest number."""


def as_directed(query: q.Query, sentence: Sentence, linking: Linking, context: Context) -> q.Query:
    def directed(node: q.Node) -> q.Node:
        match node:
            case q.Comparison(left, comparator, q.Number() as number) if not _counts_down(left, context):
                return replace(node, comparator=_comparator(number, sentence, linking) or comparator)
            case q.SortKey(expression) if has_one_end and not _counts_down(expression, context):
                descending = _descends(expression, _own_words(sentence, linking), context)
                return node if descending is None else replace(node, descending=descending)
            case q.Arithmetic(q.Operation.SUBTRACT, left, right) if is_date(left, context.graph):
                starts = _starts(sentence, linking)
                if left in starts and right not in starts and is_date(right, context.graph):
                    return replace(node, left=right, right=left)
        return node

    nodes = list(walk(query))
    has_one_end = sum(isinstance(node, q.SortKey) for node in nodes) == 1 and not any(
        isinstance(node, q.Aggregate) and node.function in (q.Function.MIN, q.Function.MAX) for node in nodes
    )
    return transform(query, directed) if any(directed(node) != node for node in nodes) else query


def _starts(sentence: Sentence, linking: Linking) -> set[q.Column | q.Rows]:
    """What the A of "from A to B" names."""
    return {
        link.target
        for link in linking.names
        if sentence.word(link.start - 1) == "from"
        and not {"to", "until", "till"}.isdisjoint(sentence.lower[link.end : link.end + 3])
    }


def _own_words(sentence: Sentence, linking: Linking) -> str:
    """Without values and names, where a word such as "Greatest" gives no direction."""
    taken = covered(link for link in linking.names if link.match is NameMatch.EXACT)
    taken |= covered(c for c in linking.candidates if c.kind is LiteralKind.CELL)
    return " ".join(
        word for at, word in enumerate(sentence.lower) if not (sentence.marked[at] or at in taken)
    )


def _counts_down(expression: q.Expression, context: Context) -> bool:
    """Or it is a difference, whose sign depends on which way round it was taken."""
    return any(
        (isinstance(part, q.Column) and not _COUNTS_DOWN.isdisjoint(context.linker.words(part)))
        or (isinstance(part, q.Arithmetic) and part.operation is q.Operation.SUBTRACT)
        for part in walk(expression)
    )


def _comparator(number: q.Number, sentence: Sentence, linking: Linking) -> q.Comparator | None:
    spans = {
        (c.start, c.end) for c in linking.candidates if c.kind is LiteralKind.NUMBER and c.value == number
    }
    if len(spans) != 1:
        return None
    ((start, end),) = spans
    text = " ".join([*sentence.lower[:start], "#", *sentence.lower[end:]])
    for comparator, bound in _BOUNDS.items():
        rest, found = re.subn(bound, "", text)
        if found:  # a negation elsewhere may or may not turn it round
            return None if _NEGATIVE.search(rest) else q.Comparator(comparator)
    return None


def _descends(key: q.Expression, text: str, context: Context) -> bool | None:
    """None unless the question names just one end, and of the kind of thing that `key` is."""
    text = _SPAN.sub(lambda span: span[1].removesuffix("est") + "est", text)
    if len(_ANY_END.findall(text)) != 1 or _NEGATIVE.search(text):
        return None
    words = context.linker.words(key) if isinstance(key, q.Column) else ()
    if is_date(key, context.graph) or "year" in words[-1:] or isinstance(key, q.DateBucket):
        high, low = f"{_NEW}|{_LATE}", f"{_OLD}|{_EARLY}"
    elif "age" in words:
        high, low = f"{_BIG}|{_OLD}", f"{_SMALL}|{_NEW}"
    else:
        high, low = _BIG, _SMALL
    if re.search(rf"\b(?:descending|{high})\b", text):
        return True
    return False if re.search(rf"\b(?:ascending|{low})\b", text) else None
