"""The nearest things that exist, for words that matched nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

from sketchsql.asking.doubts import Doubt, Ground
from sketchsql.context import Context
from sketchsql.linking.ground import Grounding
from sketchsql.query import tree as q

_MOST_SUGGESTIONS = 3
_MOST_LISTED = 12
_LEAST_LIKENESS = 72


def column_name(item: q.Column | q.Rows) -> str:
    return f"{item.table}.{item.name}" if isinstance(item, q.Column) else item.table


def nearest_things(said: str, context: Context, used: Sequence[str], subject: str | None) -> str:
    """A sentence to append to a note: names that are spelt alike, or else what there is to ask about."""
    tables = dict.fromkeys([*used, *(other for table in used for other in context.graph.neighbours(table))])
    names: dict[str, str] = {}
    for table in map(context.schema.table, tables):
        items: list[q.Column | q.Rows] = [q.Column(table.name, column.name) for column in table.columns]
        items.insert(0, q.Rows(table.name))
        for item in items:
            names[column_name(item)] = " ".join(context.linker.words(item))
    close = process.extract(
        said.lower(), names, scorer=_likeness, limit=_MOST_SUGGESTIONS, score_cutoff=_LEAST_LIKENESS
    )
    if close:
        return f" Nearest: {', '.join(name for _, _, name in close)}."
    if subject is None:
        return f" The tables are {list_of_tables(context)}."
    table = context.schema.table(subject)
    return f" The columns of {table.name} are {_listed([column.name for column in table.columns])}."


def list_of_tables(context: Context) -> str:
    return _listed([table.name for table in context.schema.tables if not table.role_of])


def value_doubts(grounding: Grounding) -> Iterator[Doubt]:
    for absent in grounding.absent:
        verb = "is not in" if absent.verified else "was not found, in the time allowed, in"
        note = f'"{absent.value}" {verb} {column_name(absent.column)}.'
        if absent.elsewhere:
            note += f" It is in {', '.join(map(column_name, absent.elsewhere))}."
        if absent.nearest:
            note += " Nearest: " + ", ".join(f'"{value}"' for value in absent.nearest) + "."
        yield Doubt(Ground.MISPLACED_VALUE if absent.elsewhere else Ground.ABSENT_VALUE, note)
    for change in grounding.substitutions:
        if not change.certain:
            column = column_name(change.column)
            yield Doubt(Ground.GUESSED_VALUE, f'"{change.said}" is not in {column}. Used "{change.stored}".')


def value_notes(grounding: Grounding) -> Iterator[str]:
    return (f'Read "{c.said}" as "{c.stored}".' for c in grounding.substitutions if c.certain)


def _likeness(said: str, name: str, **_: object) -> float:
    """The better of the whole phrases' likeness and that of their closest two words."""
    pairs = (0.9 * fuzz.ratio(one, other) for one in said.split() for other in name.split() if len(other) > 2)
    return max(fuzz.ratio(said, name), max(pairs, default=0.0))


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more
