"""Wordings that leave out the things with none: "for customers that have orders, how many each"."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from sketchsql.context import Context
from sketchsql.join import NoJoinPath
from sketchsql.linking.links import Linking
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q
from sketchsql.query.walk import transform, walk
from sketchsql.query.wanted_rows import counted_tables
from sketchsql.query.writer.facts import row_tables

# In these, THING stands for what the counts are per, and COUNTED for what they are of.
_THINGS = r"\b(?:THING|those|ones|people|anyone|everyone|any)"
_BREAKS_OFF = (
    r"no|not|never|without|zero|\d+|few\w*|less|most|least|under|below|up|\w+est|how|numbers?|counts?|totals?"
    r"|sum|amount|average|their|its|each|per|by|and|or|show|list|give|find|what|with|THING"
)
_BETWEEN = rf"(?:(?!(?:{_BREAKS_OFF}) )\w+ |\w+ \d\d+ )"
_SOME = r"(?:at least (?:one|1)|(?:one|1) or more)"
_HAVE = r"(?:have|has|had|having|owns?|owning|made|took|got|bought|sold|wrote|[a-z]+ed)"
_ONLY_WITH_ANY = re.compile(
    rf"(?:{_THINGS} (?:{_BETWEEN}{{0,3}}(?:who|that|which|with|having) (?:'ve )?)"
    rf"|\b(?:which|what) THING (?=(?:\w+ )?{_HAVE} ))"
    rf"{_BETWEEN}{{0,4}}(?:(?:{_SOME} {_BETWEEN}?)?COUNTED(?! (?:counts?|totals?|numbers?|or)\b)"
    rf"|(?:{_SOME}|any|some)(?= [,.?)]| *$)|(?:any|some)thing)"
)
_WITH_NONE = (
    r"(?:(?:with|have|has|having) (?:none|(?:no|zero|0)(?= COUNTED| [,.?)]| *$))"
    r"|without(?= (?:any )?(?:COUNTED|[,.?)]|$))|never COUNTED)"
)
_DROPS_NONE = re.compile(
    r"\b(?:exclud\w+|except|ignor\w+|skip\w*|omit\w*|leav\w+ out|hid(?:e|ing)|(?:not|n't) includ\w+)"
    rf" (?:the )?(?:{_THINGS} (?:who |that |which )?{_WITH_NONE}|zeroe?s)"
)
_KEEPS_NONE = re.compile(rf"\b(?:{_WITH_NONE}|not (?:just|only)|or not|if any|zeroe?s)")


def without_unwanted_zeros(query: q.Query, sentence: Sentence, linking: Linking, context: Context) -> q.Query:
    """A counted table that must take part keeps the things with none out of the result."""

    def restricted(node: q.Node) -> q.Node:
        if not isinstance(node, q.Select) or not (things := row_tables(node)):
            return node
        wanted = [t for t in counted_tables(node) if _only_with_any(things, t, sentence, linking, context)]
        return replace(node, tables=tuple(dict.fromkeys((*node.tables, *wanted))))

    is_grouped = any(isinstance(node, q.Select) and node.group_by for node in walk(query))
    return transform(query, restricted) if is_grouped else query


def _only_with_any(
    things: list[str], counted: str, sentence: Sentence, linking: Linking, context: Context
) -> bool:
    labels = dict.fromkeys(things, "THING") | {counted: "COUNTED"}
    with suppress(NoJoinPath):  # having rows of a table on the way is not having counted ones
        labels = dict.fromkeys(context.graph.join_tree((*things, counted)).tables, "OTHER") | labels
    words = list(sentence.lower)
    for link in sorted(linking.names, key=lambda link: (link.end - link.start, link.match)):
        if isinstance(link.target, q.Rows) and link.target.table in labels:
            words[link.start : link.end] = [labels[link.target.table]] * (link.end - link.start)
    text = re.sub(r"\b([A-Z]+)( \1\b)+", r"\1", " ".join(words)) + " "
    return bool(_DROPS_NONE.search(text) or (_ONLY_WITH_ANY.search(text) and not _KEEPS_NONE.search(text)))
