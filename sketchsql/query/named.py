"""Named measures and filters. A model sees each as one more column; here it becomes what it stands for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sketchsql.data.errors import InputError, SketchSQLError
from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, any_of, every, negate, parts
from sketchsql.query.measures import is_additive, narrowed, per_row
from sketchsql.query.walk import children, has_aggregate, named_tables, stored_columns, walk, walk_block

if TYPE_CHECKING:
    from sketchsql.join import KeyGraph

N = TypeVar("N", bound=q.Node)


class MisusedName(SketchSQLError):
    """A measure or filter stands where it has no meaning that `Query` can say."""


def expand(query: q.Query, graph: KeyGraph, today: date | None = None, dialect: str = "sqlite") -> q.Query:
    """The query without named measures and filters, or the query itself if it has none.

    `today` and `dialect` are for reading their SQL. Raises MisusedName, and InputError for a bad definition.
    """
    expander = _Expander(graph, today or date.today(), dialect)
    return expander.rewrite(query, False) if any(map(expander.is_named, walk(query))) else query


def check_definitions(graph: KeyGraph, dialect: str = "sqlite") -> None:
    """Raise InputError for the first measure or filter that cannot be used."""
    meanings(graph, date.today(), dialect)


@lru_cache(maxsize=8)
def meanings(graph: KeyGraph, today: date, dialect: str) -> Mapping[q.Node, q.Node]:
    """What each measure stands for, and each filter when it is true and when it is false."""
    expander = _Expander(graph, today, dialect)
    names: list[q.Node] = []
    for table, column in graph.schema.columns():
        if column.definition:
            name = q.Column(table.name, column.name)
            tests = [q.Comparison(name, q.Comparator.EQ, q.Flag(truth)) for truth in (True, False)]
            names += tests if expander.is_filter(name) else [name]
    try:
        return {name: expander.rewrite(name, False) for name in names}
    except MisusedName as error:
        raise InputError(f"The hints have a definition that cannot be used. {error}") from None


@dataclass(frozen=True)
class _Expander:
    graph: KeyGraph
    today: date
    dialect: str
    inside: tuple[q.Column, ...] = ()
    """The definitions being expanded, since one may use another."""

    def is_named(self, node: q.Node) -> bool:
        return isinstance(node, q.Column) and bool(self.graph.schema.column(node.table, node.name).definition)

    def is_filter(self, node: q.Node) -> bool:
        return (
            isinstance(node, q.Column)
            and self.is_named(node)
            and self.graph.schema.column(node.table, node.name).type is ColumnType.BOOLEAN
        )

    def meaning(self, named: q.Column) -> Any:
        # Most schemas define nothing, and never pay for importing the reader.
        from sketchsql.query.reader.definitions import read_definition

        if named in self.inside:
            raise InputError(f'The hints define "{named.name}" in terms of itself.')
        written = read_definition(named, self.graph, self.dialect, self.today)
        meaning = replace(self, inside=(*self.inside, named)).rewrite(written, has_aggregate(written))
        return self._about(named.table, meaning) if isinstance(meaning, q.Condition) else meaning

    def rewrite(self, node: N, grouped: bool) -> N:
        """`grouped`: the node stands where each row of the result is a group."""
        return cast(N, self._rewritten(node, grouped))

    def _rewritten(self, node: q.Node, grouped: bool) -> q.Node:
        match node:
            case q.Select():
                return self._select(node)
            case q.Aggregate():
                return self._aggregate(node, grouped)
            case q.Related():
                return self._related(node)
            case q.Comparison(q.Column() as left) if self.is_filter(left):
                return self._filter_test(left, node)
            case q.Column() if self.is_filter(node):
                raise MisusedName(
                    f'"{node.name}" is a filter: rows can be kept or counted by it, but not shown.'
                )
            case q.Column() if self.is_named(node):
                value: q.Expression = self.meaning(node)
                return q.Aggregate(q.Function.SUM, value) if grouped and not has_aggregate(value) else value
        return self._below(node, grouped)

    def _below(self, node: N, grouped: bool) -> N:
        below = set(map(id, children(node)))

        def changed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            return self.rewrite(value, grouped) if id(value) in below else value

        return cast(
            N, replace(cast(Any, node), **{name: changed(getattr(node, name)) for name in node.__slots__})
        )

    # Filters

    def _about(self, table: str, condition: q.Condition) -> q.Condition:
        """A filter holds or fails for each row of its table, whatever other tables it looks at."""
        if has_aggregate(condition):
            return self._for_each(table, condition, None)
        tables = named_tables(condition)
        if table not in tables and self.graph.join_tree([table, *tables]).repeats(table):
            return q.Related(table, tables[0], condition)
        return condition

    def _filter_test(self, named: q.Column, test: q.Comparison) -> q.Condition:
        is_truth = isinstance(test.right, q.Flag | q.Number) and test.right.value in (0, 1)
        if not is_truth or test.comparator not in (q.Comparator.EQ, q.Comparator.NE):
            raise MisusedName(f'"{named.name}" is a filter, so it is either true or false.')
        holds = (test.right in (q.Flag(True), q.Number(1))) == (test.comparator is q.Comparator.EQ)
        condition: q.Condition = self.meaning(named)
        return condition if holds else self._complement(condition)

    def _complement(self, condition: q.Condition) -> q.Condition:
        """All other rows, including those for which a missing value leaves the condition unknown."""
        if isinstance(condition, q.And | q.Or):
            combine = any_of if isinstance(condition, q.And) else every
            return combine(map(self._complement, condition.conditions))
        test = condition.condition if isinstance(condition, q.Not) else condition
        columns = () if isinstance(test, q.Missing) else dict.fromkeys(walk_block(test))
        unknown = [
            q.Missing(column)
            for column in columns
            if isinstance(column, q.Column)
            and self.graph.schema.column(column.table, column.name).nullable
            and column.name not in self.graph.schema.table(column.table).primary_key
        ]
        return any_of([negate(condition), *unknown])

    def _side_by_side(self, select: q.Select, named: q.Expression) -> q.Select:
        """Grouping by a filter shows each aggregate twice: where it holds, then where it does not."""
        sides = [q.Comparison(named, q.Comparator.EQ, q.Flag(truth)) for truth in (True, False)]
        items = [
            shown
            for item in select.items
            if item != named
            for shown in ([narrowed(item, side) for side in sides] if has_aggregate(item) else [item])
        ]
        if select.having or select.order_by or select.limit or not any(map(has_aggregate, items)):
            return select
        return replace(
            select, items=tuple(items), group_by=tuple(key for key in select.group_by if key != named)
        )

    # Measures

    def _aggregate(self, aggregate: q.Aggregate, grouped: bool) -> q.Expression:
        function, argument = aggregate.function, aggregate.argument
        if isinstance(argument, q.Column) and self.is_filter(argument):
            rows = replace(
                aggregate, function=q.Function.COUNT, argument=q.Rows(argument.table), distinct=False
            )
            meeting = narrowed(rows, q.Comparison(argument, q.Comparator.EQ, q.Flag(True)))
            if function is q.Function.AVG:
                meeting = q.Arithmetic(q.Operation.DIVIDE, meeting, rows)
            elif function not in (q.Function.COUNT, q.Function.SUM):
                raise MisusedName(f'"{argument.name}" is a filter, so it has no {function}.')
            return self.rewrite(meeting, grouped)

        value = self.rewrite(argument, False)
        where = self._row_condition(aggregate.where, named_tables(argument))
        if not has_aggregate(value):
            return replace(aggregate, argument=value, where=where)
        # The measure says how to total itself, so only another function looks at single rows.
        totals = function in (q.Function.SUM, q.Function.COUNT) or (
            function is q.Function.AVG and not is_additive(value)
        )
        if not totals and (row_value := per_row(value)):
            return replace(aggregate, argument=row_value, where=where)
        if not totals and not grouped:
            raise MisusedName(
                f"{self._name_in(argument)} has one value in all: say per what to take its {function}."
            )
        if aggregate.overall and not is_additive(value):
            raise MisusedName(f"{self._name_in(argument)} does not add up, so it has no shares.")
        return narrowed(value, where, aggregate.overall)

    def _select(self, select: q.Select) -> q.Select:
        if not any(map(self.is_named, walk_block(select))):
            return replace(
                self._below(replace(select, where=None), False), where=self._row_condition(select.where, ())
            )
        for key in filter(self.is_filter, select.group_by):
            select = self._side_by_side(select, key)
        group_by = tuple(self.rewrite(key, False) for key in select.group_by)
        if any(map(has_aggregate, group_by)):
            raise MisusedName(f"{self._name_in(select)} is a total, so nothing can be grouped by it.")

        def shown(value: q.Expression) -> q.Expression:
            return self.rewrite(value, bool(group_by) and value not in select.group_by)

        items = tuple(map(shown, select.items))
        order_by = tuple(replace(key, expression=shown(key.expression)) for key in select.order_by)
        plain = [item for item in items if not has_aggregate(item) and named_tables(item)]
        if group_by or plain:
            on_rows, on_groups = self._split(select.where)
            where = all_of(self.rewrite(part, False) for part in on_rows)
        else:
            subjects = [table for item in select.items for table in named_tables(item)]
            where, on_groups = self._row_condition(select.where, subjects), []

        result = replace(select, items=items, where=where, group_by=group_by, having=None, order_by=order_by)
        if not group_by and (on_groups or select.having or has_aggregate(result)):
            group_by = tuple(dict.fromkeys(key for item in plain for key in self._keys(item)))
        tests = [self._against_groups(part, group_by) for part in (*on_groups, *parts(select.having))]
        limit = select.limit and self.rewrite(select.limit, False)
        return replace(
            result, group_by=group_by, having=all_of(self.rewrite(t, True) for t in tests), limit=limit
        )

    def _keys(self, item: q.Expression) -> tuple[q.Expression, ...]:
        return stored_columns(self.graph.schema.table(item.table)) if isinstance(item, q.Rows) else (item,)

    def _split(self, where: q.Condition | None) -> tuple[list[q.Condition], list[q.Condition]]:
        """The parts that test single rows, and those that test a measure's total."""
        on_groups = [part for part in parts(where) if has_aggregate(self.rewrite(part, False))]
        return [part for part in parts(where) if part not in on_groups], on_groups

    def _against_groups(self, test: q.Condition, keys: tuple[q.Expression, ...]) -> q.Condition:
        """ "Above the average revenue" means that of the same groups, not of single rows."""
        match test:
            case q.Comparison(
                _, _, q.Select((q.Aggregate(function, measure, where=None),), group_by=()) as whole
            ):
                if keys and self.is_named(measure) and function not in (q.Function.SUM, q.Function.COUNT):
                    each = replace(whole, items=(measure,), group_by=keys)
                    return replace(test, right=q.Summary((function,), each))
        return test

    def _row_condition(self, where: q.Condition | None, subjects: Iterable[str]) -> q.Condition | None:
        """A condition on rows. A total in it is taken for each row of the first subject."""
        on_rows, on_groups = self._split(where)
        rows = (
            all_of(self.rewrite(part, False) for part in on_rows)
            if on_groups
            else where and self.rewrite(where, False)
        )
        if not on_groups:
            return rows
        subject = next(iter(subjects), None) or named_tables(on_groups[0])[0]
        return all_of([rows, self._for_each(subject, every(on_groups), rows)])

    def _related(self, related: q.Related) -> q.Condition:
        on_rows, on_groups = self._split(related.where)
        if not on_groups:
            return self._below(related, False)
        return self._for_each(
            related.owner, every(on_groups), all_of(self.rewrite(part, False) for part in on_rows)
        )

    def _for_each(self, table: str, test: q.Condition, where: q.Condition | None) -> q.Condition:
        """The rows of `table` whose own totals pass the test."""
        primary_key = self.graph.schema.table(table).primary_key
        if len(primary_key) != 1:
            raise MisusedName(f'A total for each row of "{table}" needs a primary key of one column there.')
        key = q.Column(table, primary_key[0])
        having = self.rewrite(every(self._against_groups(part, (key,)) for part in parts(test)), True)
        return q.InQuery(key, q.Select((key,), where, (key,), having))

    def _name_in(self, node: q.Node) -> str:
        names = (part.name for part in walk_block(node) if isinstance(part, q.Column) and self.is_named(part))
        return f'"{next(names)}"'
