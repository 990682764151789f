"""What a SemQL tree means."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sketchsql.data.schema import Schema
from sketchsql.heads.literals import compared_with_literal, percentage
from sketchsql.heads.semql.grouping import inferred_groups
from sketchsql.heads.semql.productions import BUCKETS, LIKES, PARTS, Tree
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, any_of, every, negate
from sketchsql.query.walk import has_aggregate, named_tables

OPERATIONS = frozenset(q.Operation)


class Meaning:
    """Reads complete trees. The schema gives the keys for GROUP BY."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    def query(self, tree: Tree) -> q.Query:
        """Of a Z or an R."""
        first, *others = tree.subtrees
        if first.symbol == "Select":
            return self._block(tree)
        if not others:
            return self.query(first)
        last: Any = self.query(others[0])
        if tree.word == "summary":
            return q.Summary(tuple(q.Function(link.word) for link in chain(first)), last)
        return q.Compound(q.SetOperator(tree.word), self._block(first), last)

    def _block(self, tree: Tree) -> q.Select:
        select, *clauses, rest = tree.subtrees
        items = (item for link in chain(select.subtrees[0]) for item in link.subtrees if item.symbol == "A")
        block = q.Select(tuple(map(self.expression, items)), distinct=select.word == "distinct")
        for clause in (*clauses, *chain(rest)):
            block = self._filtered(block, clause) if clause.symbol == "Filter" else self._with(block, clause)
        if not block.group_by and rest.word != "ungrouped":
            block = replace(block, group_by=inferred_groups(block, self._schema))
        named = named_tables(replace(block, tables=()))
        return replace(block, tables=tuple(t for t in dict.fromkeys(block.tables) if t not in named))

    def _filtered(self, block: q.Select, tree: Tree) -> q.Select:
        if tree.word == "and":
            return self._filtered(self._filtered(block, tree.subtrees[0]), tree.subtrees[1])
        condition = self._condition(tree)
        if tree.word == "having" or has_aggregate(condition):
            return replace(block, having=all_of([block.having, condition]))
        return replace(block, where=all_of([block.where, condition]))

    def _with(self, block: q.Select, clause: Tree) -> q.Select:
        """The block with an Order, a Superlative or one link of its Rest."""
        children: Any = clause.children
        match clause.word:
            case "asc" | "desc" | "most" | "least":
                key = q.SortKey(self.expression(children[0]), clause.word in ("desc", "most"))
                limit = q.Limit(int(children[1].value)) if clause.symbol == "Superlative" else block.limit
                return replace(block, order_by=(*block.order_by, key), limit=limit)
            case "group":
                keys = dict.fromkeys((*block.group_by, self.expression(children[0])))
                return replace(block, group_by=tuple(keys))
            case "limit":
                return replace(block, limit=q.Limit(int(children[0].value)))
            case "per" if block.limit:
                per: Any = self.expression(children[0])
                return replace(block, limit=replace(block.limit, per=per))
            case "join":
                return replace(block, tables=(*block.tables, children[0].table))
        return block

    def _condition(self, tree: Tree) -> q.Condition:
        if tree.word in ("and", "or", "having"):
            return (any_of if tree.word == "or" else every)(map(self._condition, tree.subtrees))
        word = tree.word.removeprefix("not ")
        test = self._test(word, *(self._operand(child) for child in tree.children))
        return test if word == tree.word else negate(test)

    def _operand(self, child: Any) -> Any:
        if not isinstance(child, Tree):
            return child
        return {"A": self.expression, "R": self.query, "Filter": self._condition}[child.symbol](child)

    @staticmethod
    def _test(word: str, left: Any, *others: Any) -> q.Condition:
        match word, others:
            case "related", (rows, *where):
                return q.Related(left.table, rows.table, *where)
            case "missing", _:
                return q.Missing(left)
            case "in", (query,):
                return q.InQuery(left, query)
            case "between", (low, high) if isinstance(low, q.Literal):
                return q.Between(left, low, high)
            case "between", (low, high):
                bounds = (q.Comparator.GE, low), (q.Comparator.LE, high)
                return q.And(tuple(q.Comparison(left, *bound) for bound in bounds))
            case _, (text,) if word in LIKES:
                return q.TextMatch(left, LIKES[word], text)
            case _, (value,) if isinstance(value, q.Literal):
                return compared_with_literal(left, q.Comparator(word), value)
        return q.Comparison(left, q.Comparator(word), others[0])

    def expression(self, tree: Tree) -> q.Expression:
        word = tree.word
        first: Any
        first, *others = map(self._operand, tree.children)
        changes: dict[str, Any] = {word: others[0] if others else True}
        if word in ("none", "value"):
            plain: q.Expression = first
            return plain
        if word in ("distinct", "overall", "where"):
            aggregate: q.Aggregate = first
            return replace(aggregate, **changes)
        if word in BUCKETS:
            return q.DateBucket(BUCKETS[word], first)
        if word in PARTS:
            return q.DatePart(PARTS[word], first)
        if word in OPERATIONS:
            return q.Arithmetic(q.Operation(word), first, others[0])
        return percentage(first, others[0]) if word == "percentage" else q.Aggregate(q.Function(word), first)


def chain(tree: Tree) -> Iterator[Tree]:
    """The links of a list, each of which holds the next as its last child."""
    yield tree
    last = tree.children[-1] if tree.children else None
    if isinstance(last, Tree) and last.symbol == tree.symbol:
        yield from chain(last)
