"""A date compared with a bare year or day is compared with the whole of it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date

from sketchsql.query import tree as q
from sketchsql.query.writer.plan import Setting


def widen_to_periods(node: q.Node, setting: Setting) -> q.Node:
    if (
        not isinstance(node, q.Comparison | q.Between | q.InList)
        or not setting.type_of(node.left).is_temporal
    ):
        return node
    if isinstance(node, q.Between):
        return q.Between(node.left, _widened(node.low), _widened(node.high))
    if isinstance(node, q.InList):
        return q.InList(node.left, tuple(map(_widened, node.values)))
    return replace(node, right=_widened(node.right)) if isinstance(node.right, q.Literal) else node


def _widened(value: q.Literal) -> q.Literal:
    written = str(value.value) if isinstance(value, q.Text | q.Number) else ""
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}", written):
            return q.Period(date(int(written), 1, 1), date(int(written), 12, 31))
        if re.fullmatch(r"\d{4}-\d\d-\d\d", written):
            return q.Period(date.fromisoformat(written), date.fromisoformat(written))
    return value
