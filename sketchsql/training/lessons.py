"""Training examples, read into Query and checked against the heads."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property

from sketchsql.context import Context
from sketchsql.data.catalog import Catalog
from sketchsql.data.errors import InputError, SketchSQLError
from sketchsql.data.examples import Example
from sketchsql.data.hints import Hints
from sketchsql.data.source import open_script
from sketchsql.heads.grammar import HeadCannotSay
from sketchsql.heads.scene import Item, Scene
from sketchsql.join import NoJoinPath
from sketchsql.linking.gold import restate_periods
from sketchsql.linking.links import Candidate, Linking, LiteralKind
from sketchsql.networks.head import Head
from sketchsql.query import tree as q
from sketchsql.query.reader import Unsayable, read_sql
from sketchsql.query.walk import named_tables, walk

TODAY = date(2026, 6, 15)
"""For examples that name no day. It is fixed, so that a run can be repeated."""


@dataclass(frozen=True)
class Lesson:
    question: str
    context: Context
    gold: q.Query | None
    """None for a question that cannot be answered."""
    today: date = TODAY

    @cached_property
    def linking(self) -> Linking:
        return self.context.linker.link(self.question, self.today)

    @cached_property
    def query(self) -> q.Query | None:
        """The gold query, with its dates put as the question has them."""
        return self.gold and restate_periods(self.gold, self.linking)

    @property
    def values(self) -> list[Candidate]:
        """The words that are surely literals."""
        return [c for c in self.linking.candidates if c.kind not in (LiteralKind.SPAN, LiteralKind.CONSTANT)]

    @cached_property
    def needed(self) -> dict[str, list[str]]:
        """The gold columns, by table. Tables that a join passes through are here with none."""
        needed: dict[str, list[str]] = {}
        nodes = list(walk(self.gold)) if self.gold else []
        for node in nodes:
            if isinstance(node, q.Select | q.Related):
                inner = (node.table, *named_tables(node.where or node)) if isinstance(node, q.Related) else ()
                for table in self.context.graph.join_tree([*named_tables(node), *inner]).tables:
                    needed.setdefault(table, [])
        for column in dict.fromkeys(node for node in nodes if isinstance(node, q.Column)):
            needed[column.table].append(column.name)
        return needed

    def needs(self, item: Item) -> bool:
        return item.table in self.needed and (
            isinstance(item, q.Rows) or item.name in self.needed[item.table]
        )


class Teacher:
    """Makes lessons of examples. What the heads cannot say is skipped and counted, never cut down."""

    def __init__(
        self, catalog: Catalog, hints: Hints | None, heads: Sequence[Head], use_labels: bool
    ) -> None:
        self.catalog = catalog
        self.use_labels = use_labels
        self.skipped: Counter[str] = Counter()
        self._heads = heads
        self.context = cache(lambda db_id: Context(catalog.database(db_id), hints, use_labels=use_labels))
        self._read = cache(read_sql)

    def context_of(self, example: Example) -> Context:
        if example.script:
            return Context(open_script(example.db_id or "example", example.script))
        return self.context(example.db_id)

    def lessons(self, examples: Iterable[Example], context: Context | None = None) -> Iterator[Lesson]:
        for example in examples:
            try:
                where = context or self.context_of(example)
            except SketchSQLError:
                if not example.script:
                    raise
                self.skipped["its script does not run"] += 1
                continue
            today = example.today or TODAY
            try:
                sql = example.query if example.answerable else None
                query = self._read(sql, where.graph, today=today) if sql else None
            except Unsayable as error:
                self.skipped[str(error.cause)] += 1
            else:
                yield from self.teachable([Lesson(example.question, where, query, today)])

    def teachable(self, lessons: Iterable[Lesson]) -> Iterator[Lesson]:
        for lesson in lessons:
            try:
                scene = Scene(lesson.linking, lesson.context, lesson.needed)
                if lesson.query:
                    for head in self._heads:
                        head.check(lesson.query, scene)
            except HeadCannotSay as error:
                self.skipped[str(error)] += 1
            except NoJoinPath:
                self.skipped["no keys join its tables"] += 1
            except InputError:
                self.skipped["the question is empty or too long"] += 1
            else:
                yield lesson
