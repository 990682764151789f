"""What can be done with an expression over aggregates, such as `sum(clicks) / sum(views)`."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of


def narrowed(measure: q.Expression, where: q.Condition | None, overall: bool = False) -> q.Expression:
    """The measure over only the rows that meet `where`, and over all groups together if `overall`."""
    if isinstance(measure, q.Arithmetic):
        left, right = (narrowed(side, where, overall) for side in (measure.left, measure.right))
        return replace(measure, left=left, right=right)
    if isinstance(measure, q.Aggregate):
        return replace(measure, where=all_of([measure.where, where]), overall=measure.overall or overall)
    return measure


def is_additive(measure: q.Expression) -> bool:
    """Whether it is a sum or a count, or made of them in a way that grows with the rows."""
    if isinstance(measure, q.Aggregate):
        return measure.function in (q.Function.SUM, q.Function.COUNT)
    if not isinstance(measure, q.Arithmetic):
        return False
    if measure.operation in (q.Operation.ADD, q.Operation.SUBTRACT):
        return is_additive(measure.left) and is_additive(measure.right)
    if measure.operation is q.Operation.MULTIPLY and isinstance(measure.left, q.Number):
        return is_additive(measure.right)
    return is_additive(measure.left) and isinstance(measure.right, q.Number)


def per_row(measure: q.Expression) -> q.Expression | None:
    """Its value for a single row. None if it counts rows, or takes only some of them."""
    if isinstance(measure, q.Arithmetic):
        left, right = per_row(measure.left), per_row(measure.right)
        return left and right and replace(measure, left=left, right=right)
    if isinstance(measure, q.Aggregate):
        counts = measure.function is q.Function.COUNT or measure.where or measure.overall
        return None if counts else measure.argument
    return measure
