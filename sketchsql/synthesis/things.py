"""Tables as a person sees them: things with names, dates, money and relatives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

from sketchsql.context import Context
from sketchsql.data.database import Database, Row
from sketchsql.data.errors import QueryFailed
from sketchsql.data.names import singular
from sketchsql.data.quoting import quote, quote_table
from sketchsql.data.schema import Table
from sketchsql.query import tree as q
from sketchsql.synthesis.fields import Field, Kind, read_field, readable_words
from sketchsql.synthesis.lexicon import CLASSES, SCALES, UNITS, is_a, singular_phrase

SAMPLE_ROWS = 300
MAX_JOINS = 3
_FIRST_NAMES = ("firstname", "fname", "givenname", "forename")
_LAST_NAMES = ("lastname", "lname", "familyname", "surname")


@dataclass(frozen=True, eq=False)
class Ancestor:
    """A thing that each row leads to, by following keys from many to one."""

    path: tuple[Thing, ...]
    """From the first parent to the ancestor itself."""
    key: q.Column
    """The column that the path starts from."""

    @property
    def thing(self) -> Thing:
        return self.path[-1]

    @property
    def is_keyed(self) -> bool:
        """Whether `key` alone tells one of its rows from another."""
        return len(self.path) == 1 and len(self.thing.key) <= 1

    @property
    def nearness(self) -> float:
        """How readily it comes to mind. A parent's role, such as an order's seller's manager, hardly does."""
        return 0.1 if self.thing.table.role_of and len(self.path) > 1 else len(self.path) ** -0.7


@dataclass(eq=False)
class Thing:
    table: Table
    noun: str
    kinds: tuple[str, ...]
    """Nouns that say what sort of thing it is: its own, its synonyms and, for a role, its table's."""
    fields: list[Field]
    rows: list[dict[str, object]]
    ancestors: list[Ancestor] = field(default_factory=list)
    descendants: list[tuple[Thing, Ancestor]] = field(default_factory=list)

    def is_a(self, word_class: str) -> bool:
        return is_a(word_class, self.kinds)

    def of_kind(self, *kinds: Kind) -> list[Field]:
        return [f for f in self.fields if f.kind in kinds]

    @cached_property
    def all_rows(self) -> q.Rows:
        return q.Rows(self.table.name)

    @cached_property
    def key(self) -> tuple[q.Column, ...]:
        return tuple(q.Column(self.table.name, name) for name in self.table.primary_key)

    @cached_property
    def name_fields(self) -> list[Field]:
        """The columns that people know a row by: a name, a title, or a first and a last name."""
        texts = self.of_kind(Kind.TEXT, Kind.CATEGORY)
        first = [f for f in texts if "".join(f.words).endswith(_FIRST_NAMES)]
        last = [f for f in texts if "".join(f.words).endswith(_LAST_NAMES)]
        if first and last:
            return [first[0], last[0]]
        own = {*self.noun.split(), *self.kinds, "full", "company", "display", "business"}
        for names in ({"name"}, {"title"}, {"username", "subject", "headline", "label"}, set()):
            for f in texts:
                if set(f.words) - own == names:
                    return [f]
        return []

    @cached_property
    def shown(self) -> tuple[q.Expression, ...]:
        return tuple(f.ref for f in self.name_fields) or (self.all_rows,)

    @cached_property
    def details(self) -> list[Field]:
        return [
            f for f in self.fields if f.kind is not Kind.KEY and not f.column.definition
            if f not in self.name_fields
        ]  # fmt: skip

    @cached_property
    def own_date(self) -> Field | None:
        dates = [f for f in self.of_kind(Kind.DATE) if not f.is_a("not_main_date")]
        return dates[0] if dates else None

    @cached_property
    def date(self) -> Field | None:
        """The date that is meant when a question names none. An order's lines go by the order's."""
        if self.own_date or self.name_fields:
            return self.own_date
        parents = (a.thing for a in self.ancestors if len(a.path) == 1)
        return next((p.own_date for p in parents if p.own_date and p.is_a("event")), None)

    @cached_property
    def is_event(self) -> bool:
        return (
            self.date is not None and not self.is_a("person") and (self.is_a("event") or not self.name_fields)
        )

    @cached_property
    def is_outlay(self) -> bool:
        """Whether its money goes out rather than comes in."""
        return is_a("outlay", self.noun.split())

    @cached_property
    def is_bridge(self) -> bool:
        return not self.details and not self.name_fields and len(self.ancestors) > 1

    @cached_property
    def quantity(self) -> Field | None:
        counts = (f for f in self.of_kind(Kind.NUMBER) if f.is_a("quantity") and not f.is_a("stock"))
        return None if self.name_fields or self.is_a("stock") else next(counts, None)

    @cached_property
    def amount(self) -> q.Expression | None:
        """The money that changed hands in one row."""
        money = [f for f in self.fields if f.is_money]
        if named_so := [f for f in money if f.is_revenue]:
            return named_so[0].ref
        if not self.is_event and (self.name_fields or not self.ancestors):
            return None
        totals = [f for f in money if f.is_a("takings") and not f.is_a("not_takings")]
        if totals:
            return min(totals, key=lambda f: not {"total", "revenue"} & set(f.words)).ref
        if self.quantity:
            inherited = [f for a in self.ancestors if len(a.path) == 1 for f in a.thing.fields if f.is_money]
            price = next((f for f in money + inherited if "price" in f.words), None)
            return q.Arithmetic(q.Operation.MULTIPLY, self.quantity.ref, price.ref) if price else None
        prices = (f.ref for f in money if f.words[-1] in ("price", "cost"))
        return next(prices, None) if self.is_event else None

    @cached_property
    def graded(self) -> list[Field]:
        """The numbers that a bare adjective means, one to a scale: "heavy" is weight, not tare weight."""
        chosen: dict[str, Field] = {}
        scaled = [(f, f.scale) for f in self.of_kind(Kind.NUMBER) if f.scale]
        for f, scale in sorted(
            scaled, key=lambda pair: (pair[0].ref != self.amount, "cost" in pair[0].words)
        ):
            words = set(f.words[: f.words.index("per")] if "per" in f.words else f.words)
            qualifiers = words - {*self.noun.split(), *SCALES, *UNITS} - CLASSES["scale_filler"]
            is_only_price = f.is_money and sum(other.is_money for other in self.fields) == 1
            if self.is_a("person") and scale == SCALES["price"]:
                continue
            if not qualifiers or f.ref == self.amount or (is_only_price and scale.verbs):
                chosen.setdefault(scale.most[0], f)
        return list(chosen.values())

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Words that already mean something here: the names of its flags and its categories' values."""
        flags = (word for f in self.of_kind(Kind.FLAG) for word in (*f.words, *f.synonyms))
        cells = (cell.lower() for f in self.of_kind(Kind.CATEGORY) for cell in f.texts)
        return frozenset([*flags, *cells])

    @cached_property
    def reach(self) -> frozenset[str]:
        return frozenset([self.table.name, *(a.thing.table.name for a in self.ancestors)])

    @cached_property
    def reachable_fields(self) -> list[Field]:
        """Its own fields and its ancestors', nearest first."""
        return [*self.fields, *(f for a in self.ancestors for f in a.thing.fields)]


_READ: WeakKeyDictionary[Context, list[Thing]] = WeakKeyDictionary()


def read_things(context: Context) -> list[Thing]:
    """A thing for every table that a question can be about. Roles appear only as their ancestors."""
    if context not in _READ:
        _READ[context] = _read_things(context)
    return _READ[context]


def _read_things(context: Context) -> list[Thing]:
    schema = context.schema
    key_columns = {(key.table, name) for key in schema.foreign_keys for name in key.columns}
    samples = {t.name: _sample(context.database, t) for t in schema.tables if not t.role_of}
    things = {}
    for table in schema.tables:
        original = schema.table(table.role_of or table.name)
        rows = samples[original.name]
        fields = [
            read_field(
                table,
                column,
                [row[column.name] for row in rows if column.name in row],
                is_key=(original.name, column.name) in key_columns,
            )
            for column in table.columns
        ]
        nouns = [" ".join(readable_words(table)), " ".join(readable_words(original)), *original.synonyms[:2]]
        kinds = tuple(singular(noun.split()[-1].lower()) for noun in nouns if noun.strip())
        things[table.name] = Thing(table, singular_phrase(nouns[0]), kinds, fields, rows)
    parents: dict[str, list[Ancestor]] = {name: [] for name in things}
    for key in schema.foreign_keys:
        parents[key.table].append(Ancestor((things[key.target],), q.Column(key.table, key.columns[0])))
    subjects = [thing for thing in things.values() if not thing.table.role_of and thing.fields]
    for thing in subjects:
        thing.ancestors.extend(_ancestors(thing, parents, context))
        for ancestor in thing.ancestors:
            ancestor.thing.descendants.append((thing, ancestor))
    return subjects


def _ancestors(thing: Thing, parents: dict[str, list[Ancestor]], context: Context) -> Iterator[Ancestor]:
    """Nearest first, and only along the paths that the join package would take."""
    name = thing.table.name
    seen = {name}
    by_role = {parent.key for parent in parents[name] if parent.thing.table.role_of}
    frontier = [parent for parent in parents[name] if parent.thing.table.role_of or parent.key not in by_role]
    for _ in range(MAX_JOINS):
        following = []
        for ancestor in frontier:
            table = ancestor.thing.table
            path = {name, *(step.table.name for step in ancestor.path)}
            if table.name in seen or set(context.graph.join_tree((name, table.name)).tables) != path:
                continue
            seen.add(table.name)
            yield ancestor
            if not table.role_of:
                following += [Ancestor((*ancestor.path, p.thing), ancestor.key) for p in parents[table.name]]
        frontier = following


def _sample(database: Database, table: Table) -> list[dict[str, object]]:
    names = [column.name for column in table.columns if not column.definition]
    if not database.has_rows or not names:
        return []
    columns = ", ".join(quote(name, database.dialect) for name in names)
    sql = f"SELECT {columns} FROM {quote_table(table, database.dialect)} LIMIT {SAMPLE_ROWS}"
    try:
        rows: list[Row] = database.run(sql).rows
    except QueryFailed:  # a broken view, or a table that this user may not read
        return []
    return [dict(zip(names, row, strict=True)) for row in rows]
