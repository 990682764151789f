"""Recognising a median on engines that have none: the average of the middle rows."""

from __future__ import annotations

from sqlglot import exp

from sketchsql.query.reader.syntax import bare, whole_number


def with_medians(select: exp.Select) -> exp.Select:
    """Replace each `avg(CASE WHEN 2 * place BETWEEN size AND size + 2 THEN value END)` by `median(value)`."""
    group = select.args.get("group")
    keys = [bare(key) for key in group.expressions] if group else []
    for average in list(select.find_all(exp.Avg)):
        if (branch := _only_branch(average.this)) and _picks_middle(*branch, keys):
            average.replace(exp.Median(this=branch[1]))
    for median in list(select.find_all(exp.Median)):
        if (value := _once_each(median.this)) is not None:
            median.set("this", exp.Distinct(expressions=[value]))
    return select


def _only_branch(node: exp.Expr) -> tuple[exp.Expr, exp.Expr] | None:
    if not isinstance(node, exp.Case) or node.this or node.args.get("default") or len(node.args["ifs"]) != 1:
        return None
    branch = node.args["ifs"][0]
    return bare(branch.this), branch.args["true"]


def _picks_middle(test: exp.Expr, value: exp.Expr, keys: list[exp.Expr]) -> bool:
    if not isinstance(test, exp.Between) or not isinstance(test.this, exp.Mul):
        return False
    place, size = test.this.expression, test.args["low"]
    return (
        whole_number(test.this.this) == 2
        and _numbers_rows_by(place, value)
        and (place.args.get("partition_by") or [])[: len(keys)] == keys
        and isinstance(size, exp.Window)
        and isinstance(size.this, exp.Count)
        and size.this.this == value
        and (size.args.get("partition_by") or []) == keys
        and test.args["high"] == exp.Add(this=size.copy(), expression=exp.Literal.number(2))
    )


def _once_each(node: exp.Expr) -> exp.Expr | None:
    """The value, if the node takes it only from the first row that has it."""
    if not (branch := _only_branch(node)):
        return None
    test = branch[0].expression if isinstance(branch[0], exp.And) else branch[0]
    if not isinstance(test, exp.EQ) or whole_number(test.expression) != 1:
        return None
    value = branch[1]
    if test is not branch[0]:
        value = exp.Case(ifs=[exp.If(this=bare(branch[0].this).copy(), true=value.copy())])
    repeats = _numbers_rows_by(test.this, value) and value in (test.this.args.get("partition_by") or ())
    return value if repeats else None


def _numbers_rows_by(node: exp.Expr, value: exp.Expr) -> bool:
    if not isinstance(node, exp.Window) or not isinstance(node.this, exp.RowNumber):
        return False
    order = node.args.get("order")
    return order is not None and [key.this for key in order.expressions] == [value]
