"""Turns sqlglot's tree of any SELECT into a Block."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sqlglot import exp

from sketchsql.eval.blocks import STAR, Block, Call, Column, Condition, Filter, Term, Value
from sketchsql.eval.names import Names

COMPARISONS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.GT: ">",
    exp.LT: "<",
    exp.GTE: ">=",
    exp.LTE: "<=",
}
_OPERATORS: dict[type, str] = {**COMPARISONS, exp.Like: "like", exp.ILike: "like", exp.Is: "is"}


class Unreadable(Exception):
    """The message is a short fixed cause, for counting."""


@dataclass(frozen=True)
class Source:
    """A table or a subquery in FROM, and what each of its column names stands for."""

    alias: str
    unit: str | Block
    columns: dict[str, Term]


@dataclass
class Scope:
    outer: Scope | None = None
    sources: list[Source] = field(default_factory=list)
    outputs: dict[str, Term] = field(default_factory=dict)
    common_tables: dict[str, Source] = field(default_factory=dict)

    def chain(self) -> Iterator[Scope]:
        yield self
        if self.outer:
            yield from self.outer.chain()


class Reader:
    """Resolves names as SQL does. An unknown name is kept, so the rest still earns its credit."""

    def __init__(self, names: Names) -> None:
        self.names = names

    def query(self, node: exp.Expr, outer: Scope | None = None) -> Block:
        return self._source("", node, outer)[0]

    def _source(self, alias: str, node: exp.Expr, outer: Scope | None) -> tuple[Block, Source]:
        while isinstance(node, exp.Subquery | exp.Paren):
            node = node.this
        if not isinstance(node, exp.Select | exp.SetOperation):
            raise Unreadable("not a SELECT")
        outer = Scope(outer)
        for common in node.ctes:
            name = common.alias.lower()
            outer.common_tables[name] = self._source(name, common.this, outer)[1]
        arms = list(_arms(node))
        block, scope = None, outer
        for arm, operator in reversed(arms):
            scope = Scope(outer)
            # ORDER BY and LIMIT of a whole chain are written after its last arm, and scored with it.
            ending = node if block is None and (node.args.get("order") or node.args.get("limit")) else arm
            block = replace(self._select(arm, ending, scope), set_operator=operator, next_arm=block)
        assert block is not None
        return block, Source(alias, block, scope.outputs)

    def _select(self, node: exp.Select, ending: exp.Expr, scope: Scope) -> Block:
        on = self._from(node, scope)
        select = tuple(self.term(item, scope) for item in node.expressions)
        for item, term in zip(node.expressions, select, strict=True):
            if item.is_star:
                for source in scope.sources:
                    scope.outputs = source.columns | scope.outputs
            else:
                scope.outputs[item.alias_or_name.lower()] = term
        where = self._clause(node.args.get("where"), scope)
        if any(_is_bare(join) for join in node.args.get("joins") or ()):
            on, where = self.split_joins(on, where)
        group, order = node.args.get("group"), ending.args.get("order")
        keys = order.expressions if order else []
        return Block(
            select=select,
            distinct=bool(node.args.get("distinct")),
            sources=tuple(source.unit for source in scope.sources),
            on=on,
            where=where,
            group=tuple(self._key(key, select, scope) for key in (group.expressions if group else ())),
            having=self._clause(node.args.get("having"), scope),
            order=tuple(self._key(key.this, select, scope, outputs_first=True) for key in keys),
            directions=self.directions(keys),
            limit=bool(ending.args.get("limit")),
        )

    def _from(self, node: exp.Expr, scope: Scope) -> Filter:
        on = Filter()
        for clause in filter(None, (from_clause(node), *(node.args.get("joins") or ()))):
            earlier = list(scope.sources)
            on = on.joined("and", self._add_sources(clause.this, scope))
            source = scope.sources[-1]
            if _has_on(clause):
                on = on.joined("and", self.filter(clause.args["on"], scope))
            using = [name.name.lower() for name in clause.args.get("using") or ()]
            for name in sorted(source.columns) if clause.text("method").upper() == "NATURAL" else using:
                left = next((other.columns[name] for other in earlier if name in other.columns), None)
                if left and name in source.columns:
                    on = on.joined("and", Filter((Condition(left, "=", (source.columns[name],)),)))
        return on

    def _add_sources(self, node: exp.Expr, scope: Scope) -> Filter:
        """One table or subquery, or several joined in parentheses."""
        if (
            isinstance(node, exp.Subquery)
            and isinstance(node.this, exp.Table | exp.Subquery)
            and not node.alias
        ):
            return self._add_sources(node.this, scope).joined("and", self._from(node, scope))
        scope.sources.append(self._table(node, scope))
        return self._from(node, scope)

    def _table(self, node: exp.Expr, scope: Scope) -> Source:
        alias = node.alias_or_name.lower()
        if not isinstance(node, exp.Table):
            return self._source(alias, node, scope.outer)[1]
        name = node.name.lower()
        for level in scope.chain():
            if name in level.common_tables:
                return replace(level.common_tables[name], alias=alias)
        return Source(alias, name, {column: Column(name, column) for column in self.table_columns(name)})

    def table_columns(self, table: str) -> frozenset[str]:
        return self.names.columns.get(table, frozenset())

    def split_joins(self, on: Filter, where: Filter) -> tuple[Filter, Filter]:
        """Moves the conditions of a comma join from WHERE to ON."""
        if "or" in where.connectors:
            return on, where
        rest = Filter()
        for condition in where.conditions:
            match condition:
                case Condition(Column(left), "=", (Column(right),), False) if left != right:
                    on = on.joined("and", Filter((condition,)))
                case _:
                    rest = rest.joined("and", Filter((condition,)))
        return on, rest

    def directions(self, keys: list[exp.Ordered]) -> tuple[str, ...]:
        return tuple("desc" if key.args.get("desc") else "asc" for key in keys)

    def _key(
        self, node: exp.Expr, select: tuple[Term, ...], scope: Scope, outputs_first: bool = False
    ) -> Term:
        if isinstance(node, exp.Literal) and node.is_int and 1 <= int(node.name) <= len(select):
            return select[int(node.name) - 1]
        if outputs_first and isinstance(node, exp.Column) and not node.table:
            return self.sort_column(node, scope)
        return self.term(node, scope)

    def sort_column(self, node: exp.Column, scope: Scope) -> Term:
        return scope.outputs.get(node.name.lower()) or self.column(node, scope)

    def _clause(self, clause: exp.Expr | None, scope: Scope) -> Filter:
        return self.filter(clause.this, scope) if clause else Filter()

    def filter(self, node: exp.Expr, scope: Scope) -> Filter:
        result = Filter()
        for connector, condition in self.written_conditions(node):
            result = result.joined(connector, Filter((self._condition(condition, scope),)))
        return result

    def written_conditions(self, node: exp.Expr) -> Iterator[tuple[str, exp.Expr]]:
        return flatten_conditions(node)

    def _condition(self, node: exp.Expr, scope: Scope) -> Condition:
        if isinstance(node, exp.Paren | exp.Escape):
            return self._condition(node.this, scope)
        if isinstance(node, exp.Not):
            inner = self._condition(node.this, scope)
            return replace(inner, negated=not inner.negated)
        if isinstance(node, exp.Between):
            operator, right = "between", [node.args["low"], node.args["high"]]
        elif isinstance(node, exp.In):
            operator, right = "in", [node.args["query"]] if node.args.get("query") else node.expressions[:1]
        elif type(node) in _OPERATORS:
            operator, right = _OPERATORS[type(node)], [node.expression]
        else:
            return Condition(self.term(node, scope), "holds")
        operands = tuple(self.operand(item, scope) for item in right)
        return Condition(self.term(node.this, scope), operator, operands, bool(node.args.get("negate")))

    def operand(self, node: exp.Expr, scope: Scope) -> Term:
        return self.term(node, scope)

    def term(self, node: exp.Expr, scope: Scope) -> Term:
        if isinstance(node, exp.Paren | exp.Alias):
            return self.term(node.this, scope)
        if isinstance(node, exp.Query):
            return self.query(node, scope)
        if isinstance(node, exp.Star | exp.Column) and node.is_star:
            return STAR
        if isinstance(node, exp.Column):
            return self.column(node, scope)
        if node.is_number:
            return Value(float(node.to_py()))
        if isinstance(node, exp.Literal | exp.Boolean | exp.Null):
            return Value(node.name if node.is_string else node.sql())
        arguments = list(node.iter_expressions())
        if not arguments:
            return Call(node.sql().lower(), ())
        distinct = isinstance(arguments[0], exp.Distinct)
        if distinct:
            arguments[:1] = arguments[0].expressions
        name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
        return Call(name, tuple(self.term(argument, scope) for argument in arguments), distinct)

    def column(self, node: exp.Column, scope: Scope) -> Term:
        qualifier, name = node.table.lower(), node.name.lower()
        for level in scope.chain():
            for source in level.sources:
                if qualifier in ("", source.alias) and name in source.columns:
                    return source.columns[name]
            if not qualifier and name in level.outputs:
                return level.outputs[name]
        # SQLite reads "text" as a string when no column has that name.
        return Value(node.name) if is_quoted_word(node) else Column("", name)


def from_clause(node: exp.Expr) -> exp.Expr | None:
    return next((child for child in node.iter_expressions() if isinstance(child, exp.From)), None)


def is_quoted_word(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column) and not node.table and bool(node.this.args.get("quoted"))


def flatten_conditions(node: exp.Expr, connector: str = "and") -> Iterator[tuple[str, exp.Expr]]:
    """Each condition in the order written, with the connector before it."""
    pending = [(connector, node)]
    while pending:
        connector, node = pending.pop()
        if isinstance(node, exp.And | exp.Or):
            pending += [(node.key, node.expression), (connector, node.this)]
        elif isinstance(node, exp.Paren):
            pending.append((connector, node.this))
        else:
            yield connector, node


def _has_on(join: exp.Expr) -> bool:
    # sqlglot gives SQLite's bare JOIN an ON TRUE.
    return join.args.get("on") is not None and not isinstance(join.args["on"], exp.Boolean)


def _is_bare(join: exp.Join) -> bool:
    return not (_has_on(join) or join.args.get("using"))


def _arms(node: exp.Expr, operator: str | None = None) -> Iterator[tuple[exp.Select, str | None]]:
    """Each SELECT of a chain in the order written, with the set operator after it."""
    if isinstance(node, exp.Subquery):
        yield from _arms(node.this, operator)
    elif isinstance(node, exp.SetOperation):
        yield from _arms(node.this, node.key if node.args.get("distinct") else f"{node.key} all")
        yield from _arms(node.expression, operator)
    elif isinstance(node, exp.Select):
        yield node, operator
    else:
        raise Unreadable("not a SELECT")
