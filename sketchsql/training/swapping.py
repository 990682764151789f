"""Asking an example's question about another column, so that the model must read names, not recall them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from sketchsql.data.names import singular
from sketchsql.data.schema import ColumnType
from sketchsql.linking.links import NameLink, NameMatch, covered
from sketchsql.linking.vocabulary import STOP_WORDS
from sketchsql.query import tree as q
from sketchsql.query.walk import transform, walk, walk_block
from sketchsql.synthesis.lexicon import plural
from sketchsql.training.lessons import Lesson

LONGEST_NAME = 4
_HEAD_NOUNS = frozenset({"name", "title", "code", "number", "id", "type", "value", "score", "level"})
"""They would be left stranded: "job titles" must not become "age titles"."""


def with_column_swapped(lesson: Lesson, rng: Random) -> Lesson:
    """One column that the question spells out gives way to another of its table, in question and query."""
    gold = lesson.gold
    if gold is None:
        return lesson
    columns = [q.Column(table, name) for table, names in lesson.needed.items() for name in names]
    for old in rng.sample(columns, len(columns)):
        mentions = _own_mentions(old, lesson)
        # A use that the question leaves unsaid, as in "the youngest", could not follow the swap.
        if len(mentions) < _times_said(old, gold) or not (others := list(_stand_ins(old, gold, lesson))):
            continue
        new = rng.choice(others)
        swapped = replace(
            lesson,
            question=_naming(new, mentions, lesson),
            gold=_with_column(gold, old, new),
        )
        if len(_own_mentions(new, swapped)) == len(mentions):
            return swapped
    return lesson


def _with_column(query: q.Query, old: q.Column, new: q.Column) -> q.Query:
    return transform(query, lambda node: new if node == old else node)


def _own_mentions(column: q.Column, lesson: Lesson) -> list[range]:
    """The tokens of its whole name, less its table's, where they are no value and name nothing else."""
    links = [link for link in lesson.linking.names if link.target.table in lesson.needed]
    exact = [link for link in links if link.match is NameMatch.EXACT]
    own = [link for link in exact if link.target == column]
    named = {link.target for link in exact}
    # In "first and last name", the first name needs a word of the last.
    half_named = [
        link
        for link in links
        if link.target not in named and isinstance(link.target, q.Column) and lesson.needs(link.target)
    ]
    rivals = [link for link in exact if link.target != column and not any(_is_inside(link, o) for o in own)]
    taken = covered([*rivals, *half_named, *lesson.values])
    tables = covered(link for link in exact if isinstance(link.target, q.Rows))
    words = [*(token.text.lower() for token in lesson.linking.tokens), ""]
    mentions = []
    for link in own:
        kept = [at for at in range(link.start, link.end) if at not in tables and words[at] not in STOP_WORDS]
        span = range(kept[0], kept[-1] + 1) if kept else range(0)
        if span and taken.isdisjoint(span) and singular(words[span.stop]) not in _HEAD_NOUNS:
            mentions.append(span)
    return mentions


def _is_inside(link: NameLink, other: NameLink) -> bool:
    return covered([link]) < covered([other])


def _times_said(column: q.Column, query: q.Query) -> int:
    """One mention serves for a column that is both shown and grouped by."""
    nodes = list(walk(query))
    doubles = sum(column in n.items and column in n.group_by for n in nodes if isinstance(n, q.Select))
    return nodes.count(column) - doubles


def _stand_ins(old: q.Column, query: q.Query, lesson: Lesson) -> Iterator[q.Column]:
    schema, nodes = lesson.context.schema, list(walk(query))
    table = schema.table(old.table)
    references = (key for key in schema.foreign_keys if key.table == (table.role_of or table.name))
    keys = {*table.primary_key, *(name for key in references for name in key.columns)}
    kind = table.column(old.name).type
    selects = [node for node in nodes if isinstance(node, q.Select)]
    is_only_shown = selects == [query] and nodes.count(old) == 1 and old in selects[0].items
    if old.name in keys or kind is ColumnType.BOOLEAN or any(_compares_text(node, old) for node in nodes):
        return
    for column in table.columns:
        words = lesson.context.linker.words(q.Column(old.table, column.name))
        is_free = column.name not in (*keys, *lesson.needed[old.table]) and not column.definition
        is_sayable = len(words) <= LONGEST_NAME and all(
            len(word) > 2 or word in ("of", "id") for word in words
        )
        fits = column.type is kind or (is_only_shown and column.type is not ColumnType.BOOLEAN)
        if is_free and is_sayable and fits:
            yield q.Column(old.table, column.name)


def _compares_text(node: q.Node, column: q.Column) -> bool:
    """The question's value would be no cell of another column."""
    is_test = isinstance(node, q.Comparison | q.Between | q.TextMatch | q.InList)
    parts = list(walk_block(node)) if is_test else []
    return column in parts and any(isinstance(part, q.Text) for part in parts)


def _naming(column: q.Column, mentions: list[range], lesson: Lesson) -> str:
    question, tokens, words = lesson.question, lesson.linking.tokens, lesson.context.linker.words
    own, table = words(column), [*map(singular, words(q.Rows(column.table)))]
    name = " ".join(own[1:] if own[1:] and own[0] in table else own)
    for span in reversed(mentions):
        last = tokens[span[-1]]
        is_plural = singular(last.text.lower()) != last.text.lower() and singular(name) == name
        said = plural(name) if is_plural else name
        question = question[: tokens[span[0]].start] + said + question[last.end :]
    return question
