"""What Spider's official parser can read, and how it reads it.

Exact match follows that parser, slips included, so that our figure compares with published ones.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from sqlglot import Token, TokenType, exp

from sketchsql.eval.blocks import AGGREGATES, Block, Column, Filter, Term, Value
from sketchsql.eval.names import Names
from sketchsql.eval.reader import (
    COMPARISONS,
    Reader,
    Scope,
    Unreadable,
    flatten_conditions,
    from_clause,
    is_quoted_word,
)

_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div)
_CLAUSES = {"expressions", "distinct", "from", "from_", "joins", "where", "group", "having", "order", "limit"}
_QUOTED = (TokenType.STRING, TokenType.IDENTIFIER)
_CLAUSE_WORDS = ("select", "from", "where", "group by", "having", "order by", "limit")
_WORDS = {
    *_CLAUSE_WORDS,
    *AGGREGATES,
    *COMPARISONS.values(),
    *"(),;.+-*/",
    *("distinct", "join", "on", "as", "and", "or", "not", "in", "like", "between", "asc", "desc", "offset"),
    *("union", "intersect", "except"),
}
# The official tokenizer splits at brackets, `<`, `>` and `!`, but not at = + - /.
_GLUED = re.compile(r"[^\s()<>!]=|=[^\s(]|[^\s()][-+/]|[-+/][^\s(\d]")
_STRING = re.compile(r"""['"][^'"]*['"]""")


def read_officially(sql: str, tokens: list[Token], tree: exp.Expr, names: Names) -> Block:
    """Raises Unreadable, with the cause, for SQL that the official parser rejects."""
    _check_query(tree)
    _check_spelling(sql, tokens, {name.name.lower() for name in tree.find_all(exp.Identifier)})
    _check_clause_order(tokens)
    aliases = {}
    # Aliases are global to the statement, and the last one written wins.
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.token_type == TokenType.ALIAS:
            aliases[after.text.lower()] = before.text.lower()
    _require(not aliases.keys() & names.columns.keys(), "an alias that is a table's name")
    written = Counter(token.token_type for token in tokens)
    _require(written[TokenType.ALIAS] == len(list(tree.find_all(exp.TableAlias))), "an alias without AS")
    _require(written[TokenType.JOIN] == len(list(tree.find_all(exp.Join))), "another kind of join")
    return _OfficialReader(names, aliases).query(tree)


class _OfficialReader(Reader):
    def __init__(self, names: Names, aliases: dict[str, str]) -> None:
        super().__init__(names)
        self.aliases = aliases

    def table_columns(self, table: str) -> frozenset[str]:
        _require(table in self.names.columns, "an unknown table")
        return self.names.columns[table]

    def column(self, node: exp.Column, scope: Scope) -> Term:
        qualifier, name = node.table.lower(), node.name.lower()
        _require(not node.db and (qualifier or name not in AGGREGATES), "an unknown column")
        tables = [self.aliases.get(qualifier, qualifier)] if qualifier else [s.unit for s in scope.sources]
        for table in tables:
            if isinstance(table, str) and name in self.names.columns.get(table, ()):
                return Column(table, name)
        raise Unreadable("an unknown column")

    def sort_column(self, node: exp.Column, scope: Scope) -> Term:
        return self.column(node, scope)

    def operand(self, node: exp.Expr, scope: Scope) -> Term:
        return Value(node.name) if is_quoted_word(node) else self.term(_leading_column(node) or node, scope)

    def split_joins(self, on: Filter, where: Filter) -> tuple[Filter, Filter]:
        return on, where

    def directions(self, keys: list[exp.Ordered]) -> tuple[str, ...]:
        """One direction serves all the keys: the last written."""
        written = [key for key in keys if key.args.get("desc") is not None]
        return super().directions(written[-1:] or keys[:1]) * len(keys)

    def written_conditions(self, node: exp.Expr) -> Iterator[tuple[str, exp.Expr]]:
        return _conditions_seen(node)


def _conditions_seen(node: exp.Expr) -> Iterator[tuple[str, exp.Expr]]:
    """After a column on the right of a condition, the official parser skips to the next AND."""
    skipping = False
    for connector, condition in flatten_conditions(node):
        if skipping and connector == "or":
            _require(not condition.find(exp.Subquery, exp.AggFunc, exp.Between, exp.In), "OR after a column")
            continue
        yield connector, condition
        last = condition.args.get("high") or condition.args.get("expression")
        skipping = last is not None and _leading_column(last) is not None


def _leading_column(node: exp.Expr) -> exp.Column | None:
    """The column that a right side starts with, which is all of it that the official parser reads."""
    if isinstance(node, _ARITHMETIC) and node.find(exp.Paren, exp.Func, exp.Subquery):
        return None
    while isinstance(node, _ARITHMETIC):
        node = node.this
    return node if isinstance(node, exp.Column) and not is_quoted_word(node) else None


def _require(holds: object, cause: str) -> None:
    if not holds:
        raise Unreadable(cause)


def _check_spelling(sql: str, tokens: list[Token], identifiers: set[str]) -> None:
    """Differences that sqlglot's tree does not keep."""
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        _require(not token.comments, "a comment")
        if token.token_type in _QUOTED:
            _require(sql[token.start] in "'\"", "a quoted name")
            _require(not {"'", '"'} & set(token.text), "a quote inside a string")
            continue
        word = token.text.lower()
        _require(word not in ("<>", "=="), "<> or ==")
        known = word in _WORDS or word in identifiers or token.token_type == TokenType.NUMBER
        _require(known, "another keyword")
        if token.token_type == TokenType.NOT:
            operator = following.text.lower() if following else ""
            _require(operator in ("in", "like", "between"), "NOT before a condition")
    _require(not _GLUED.search(_STRING.sub("x", sql)), "an operator without spaces")


def _check_clause_order(tokens: list[Token]) -> None:
    """sqlglot takes clauses in any order."""
    reached = [-1]
    for token in tokens:
        if token.token_type == TokenType.L_PAREN:
            reached.append(-1)
        elif token.token_type == TokenType.R_PAREN:
            reached.pop()
        elif token.token_type in (TokenType.UNION, TokenType.INTERSECT, TokenType.EXCEPT):
            reached[-1] = -1
        elif token.token_type not in _QUOTED and token.text.lower() in _CLAUSE_WORDS:
            rank = _CLAUSE_WORDS.index(token.text.lower())
            _require(rank > reached[-1], "clauses out of order")
            reached[-1] = rank


def _check_query(node: exp.Expr) -> None:
    if isinstance(node, exp.Subquery):
        _require(not node.alias, "an alias on a subquery")
        _require(not isinstance(node.this, exp.Subquery), "doubled parentheses")
        _check_query(node.this)
        return
    _require(isinstance(node, exp.Select | exp.SetOperation), "not a SELECT")
    _require(not (node.args.get("with_") or node.args.get("with")), "WITH")
    if order := node.args.get("order"):
        for key in order.expressions:
            _check_expression(key.this)
    if isinstance(node, exp.SetOperation):
        _check_query(node.this)
        _check_query(node.expression)
    else:
        _check_select(node)


def _check_select(node: exp.Expr) -> None:
    clauses = {name for name, clause in node.args.items() if clause}
    # The official parser stops at a trailing OFFSET, which is harmless only in the outermost block.
    _require(clauses <= _CLAUSES | ({"offset"} if node.parent is None else set()), "another clause")
    first = from_clause(node)
    if first is None:
        raise Unreadable("no FROM")
    _check_table(first.this)
    for join in node.args.get("joins") or ():
        _require(
            not (join.side or join.kind or join.method or join.args.get("using")), "another kind of join"
        )
        _require(isinstance(join.this, exp.Table), "a joined subquery")
        _check_table(join.this)
        if (on := join.args.get("on")) and not isinstance(on, exp.Boolean):
            _check_filter(on)
    for item in node.expressions:
        _check_select_item(item)
    for clause in (node.args.get("where"), node.args.get("having")):
        if clause:
            _check_filter(clause.this)
    if group := node.args.get("group"):
        for key in group.expressions:
            _check_unit(key)
    _require(group or "having" not in clauses, "HAVING without GROUP BY")


def _check_table(node: exp.Expr) -> None:
    _require(not node.args.get("joins"), "another kind of join")
    if isinstance(node, exp.Table):
        _require(isinstance(node.this, exp.Identifier) and not node.db, "an unknown table")
        _require(not node.this.args.get("quoted"), "a quoted name")
    else:
        _check_query(node)


def _check_select_item(node: exp.Expr) -> None:
    _require(not isinstance(node, exp.Alias), "a column alias")
    if node.key in AGGREGATES and isinstance(node.this, (*_ARITHMETIC, exp.AggFunc)):
        _check_expression(node.this)
        return
    _require(
        not (isinstance(node, _ARITHMETIC) and node.this.key in AGGREGATES), "arithmetic on an aggregate"
    )
    _check_expression(node)


def _check_expression(node: exp.Expr) -> None:
    if isinstance(node, exp.Paren):
        node = node.this
    for unit in (node.this, node.expression) if isinstance(node, _ARITHMETIC) else (node,):
        _check_unit(unit)


def _check_unit(node: exp.Expr) -> None:
    """A column or `*`, alone or in one aggregate."""
    if node.key in AGGREGATES and node.this and not node.expressions:
        node = node.this
        if isinstance(node, exp.Distinct) and len(node.expressions) == 1:
            node = node.expressions[0]
    if isinstance(node, exp.Paren):
        node = node.this
    if not isinstance(node, exp.Star):
        _require(isinstance(node, exp.Column) and not node.is_star, "a function or expression")
        _require(not any(part.args.get("quoted") for part in node.iter_expressions()), "a quoted name")


def _check_filter(node: exp.Expr) -> None:
    grouped = (paren.this for paren in node.find_all(exp.Paren))
    _require(
        not any(isinstance(inner, exp.Predicate | exp.Connector | exp.Not) for inner in grouped),
        "conditions in parentheses",
    )
    for _, condition in _conditions_seen(node):
        if isinstance(condition, exp.Not):
            condition = condition.this
        if isinstance(condition, exp.Between):
            operands = [condition.args["low"], condition.args["high"]]
        elif isinstance(condition, exp.In):
            operands = [condition.args["query"]] if condition.args.get("query") else condition.expressions
            _require(len(operands) == 1, "IN with a list")
        else:
            _require(not isinstance(condition, exp.Is), "IS NULL")
            _require(type(condition) in COMPARISONS or isinstance(condition, exp.Like), "another operator")
            operands = [condition.expression]
        _check_expression(condition.this)
        for operand in operands:
            _check_operand(operand)


def _check_operand(node: exp.Expr) -> None:
    if isinstance(node, exp.Subquery):
        _check_query(node)
    elif column := _leading_column(node):
        _check_unit(column)
    else:
        node = node.this if isinstance(node, exp.Paren) else node
        _require(node.is_number or node.is_string or is_quoted_word(node), "a function or expression")
