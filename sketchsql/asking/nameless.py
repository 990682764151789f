"""Things that have no name are shown whole. One column that nobody asked for would not tell them apart."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.asking.vocabulary import is_general, meanings
from sketchsql.context import Context
from sketchsql.data.schema import ColumnType
from sketchsql.data.values_text import stem
from sketchsql.join.keys import is_unique
from sketchsql.linking.links import Linking, LiteralKind, covered
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q

_NAMING = frozenset(map(stem, ("name", "nm", "title", "label", "subject", "headline", "description")))
_ASKS_FOR_A_FACT = frozenset({"who", "whom", "whose", "where", "when", "how", "why", "kind", "type", "sort"})


def with_nameless_rows_whole(
    query: q.Query, sentence: Sentence, linking: Linking, context: Context
) -> q.Query:
    match query:
        case q.Select((q.Column() as shown,), group_by=()) if _is_arbitrary(
            shown, context
        ) and not _may_be_asked(shown, sentence, linking, context):
            return replace(query, items=(q.Rows(shown.table),))
    return query


def _stems(item: q.Column | q.Rows, context: Context) -> set[str]:
    return set(map(stem, context.linker.words(item)))


def _is_arbitrary(shown: q.Column, context: Context) -> bool:
    table = context.schema.table(shown.table)
    texts = [q.Column(table.name, column.name) for column in table.columns if column.type is ColumnType.TEXT]
    return (
        shown in texts
        and not is_unique(table, [shown.name])
        and _stems(shown, context).isdisjoint(_stems(q.Rows(table.name), context))
        and all(_NAMING.isdisjoint(_stems(column, context)) for column in texts)
    )


def _may_be_asked(shown: q.Column, sentence: Sentence, linking: Linking, context: Context) -> bool:
    """By its name, by a word such as "where", or by a word that could be a synonym."""
    if any(link.target == shown for link in linking.names) or not _ASKS_FOR_A_FACT.isdisjoint(sentence.lower):
        return True
    things = {link.start for link in linking.names if link.target == q.Rows(shown.table)}
    content = [at for at in range(len(sentence)) if sentence.is_content[at]]
    substance = [at for at in content if at in things or not is_general(sentence.squashed[at])]
    if sentence.word(0) in ("which", "what") and things.isdisjoint(substance[:1]):
        return True
    values = (c for c in linking.candidates if c.kind is not LiteralKind.SPAN)
    matched = covered(linking.names) | covered(values)
    meant = {at: meanings(sentence.squashed[at]) for at in content}
    return any(stems & _stems(shown, context) for stems in meant.values()) or any(
        at not in matched and not meant[at] for at in substance
    )
