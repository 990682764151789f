"""What to sort by, where the question leaves no doubt: "sorted by id", "the most recent order"."""

from __future__ import annotations

import re
from dataclasses import replace

from sketchsql.asking.shapes import is_date
from sketchsql.context import Context
from sketchsql.linking.links import Linking
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q
from sketchsql.query.walk import walk

_SORT_BY = re.compile(r"(?:\bsort|(?:[,.?]|\band) order)(?:ed)? by$")
"""In "units ordered by region", nothing is sorted."""
_AFTER_THE_KEY = frozenset({"", ".", "?", ",", "ascending", "descending", "asc", "desc"})
_RECENCY = re.compile(r"\b(?:most recent|latest|earliest)\b")
_OTHER_ORDER = re.compile(r"\b(?:\w{3,}est|most|least|top|best|worst|sort\w*|by|\w+scending|alphabetic\w*)\b")
_TELLS_TIME = frozenset(
    {"year", "date", "time", "day", "week", "month", "hour", "season", "id", "number", "version"}
)


def with_sort_key_as_said(query: q.Query, sentence: Sentence, linking: Linking, context: Context) -> q.Query:
    match query:
        case q.Select(order_by=(key,)):
            meant = (
                _date_meant(query, sentence, context) if query.limit else _named_key(query, sentence, linking)
            )
            return replace(query, order_by=(replace(key, expression=meant),)) if meant else query
    return query


def _named_key(query: q.Select, sentence: Sentence, linking: Linking) -> q.Column | None:
    """The one shown column that the words after "sorted by" name, unless they name the present key too."""
    named = {
        link.target
        for link in linking.names
        if sentence.word(link.start - 1) == "by"
        and sentence.word(link.end) in _AFTER_THE_KEY
        and _SORT_BY.search(" ".join(sentence.lower[: link.start]))
    }
    shown = [item for item in query.items if isinstance(item, q.Column) and item in named]
    is_other = named.isdisjoint(walk(query.order_by[0])) and not any(isinstance(n, q.Rows) for n in named)
    return shown[0] if is_other and len(shown) == 1 else None


def _date_meant(query: q.Select, sentence: Sentence, context: Context) -> q.Column | None:
    """The only date of the key's table, if the question ranks by recency alone and the key tells no time."""
    key = query.order_by[0].expression
    rest, found = _RECENCY.subn("", " ".join(sentence.lower))
    if not found or _OTHER_ORDER.search(rest) or query.group_by or not isinstance(key, q.Column):
        return None
    dates = [
        q.Column(key.table, c.name) for c in context.schema.table(key.table).columns if c.type.is_temporal
    ]
    tells_time = is_date(key, context.graph) or not _TELLS_TIME.isdisjoint(context.linker.words(key))
    return dates[0] if len(dates) == 1 and not tells_time else None
