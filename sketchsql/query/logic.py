"""Building conditions in their canonical form: flat, with negation on single tests."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date, timedelta

from sketchsql.query import tree as q

_OPPOSITE = {
    q.Comparator.EQ: q.Comparator.NE,
    q.Comparator.LT: q.Comparator.GE,
    q.Comparator.GT: q.Comparator.LE,
}
_OPPOSITE |= {opposite: comparator for comparator, opposite in _OPPOSITE.items()}
_DAY = timedelta(days=1)


def parts(condition: q.Condition | None) -> tuple[q.Condition, ...]:
    """The conditions that must all hold."""
    if condition is None:
        return ()
    return condition.conditions if isinstance(condition, q.And) else (condition,)


def all_of(conditions: Iterable[q.Condition | None]) -> q.Condition | None:
    merged = _merge([part for condition in conditions for part in parts(condition)], _both)
    return q.And(tuple(merged)) if len(merged) > 1 else next(iter(merged), None)


def every(conditions: Iterable[q.Condition]) -> q.Condition:
    """`all_of` for at least one condition."""
    result = all_of(conditions)
    assert result is not None
    return result


def any_of(conditions: Iterable[q.Condition]) -> q.Condition:
    flat = [part for one in conditions for part in (one.conditions if isinstance(one, q.Or) else (one,))]
    merged = _merge(flat, _either)
    return q.Or(tuple(merged)) if len(merged) > 1 else merged[0]


def negate(condition: q.Condition) -> q.Condition:
    match condition:
        case q.Comparison():
            return replace(condition, comparator=_OPPOSITE[condition.comparator])
        case q.Not():
            return condition.condition
        case q.And():
            return any_of(map(negate, condition.conditions))
        case q.Or():
            return every(map(negate, condition.conditions))
    return q.Not(condition)


def _merge(
    conditions: list[q.Condition], combine: Callable[[q.Condition, q.Condition], q.Condition | None]
) -> list[q.Condition]:
    """Fold each condition into the first earlier one that it combines with."""
    merged: list[q.Condition] = []
    for condition in conditions:
        for place, earlier in enumerate(merged):
            if combined := combine(earlier, condition):
                merged[place] = combined
                break
        else:
            merged.append(condition)
    return merged


def _either(one: q.Condition, other: q.Condition) -> q.Condition | None:
    first, second = _as_list(one), _as_list(other)
    if first and second and first.left == second.left:
        return q.InList(first.left, first.values + second.values)
    return None


def _as_list(condition: q.Condition) -> q.InList | None:
    match condition:
        case q.Comparison(left, q.Comparator.EQ, q.Text() | q.Number() as value):
            return q.InList(left, (value,))
    return condition if isinstance(condition, q.InList) else None


def _both(one: q.Condition, other: q.Condition) -> q.Condition | None:
    if (
        not isinstance(one, q.Or)
        and not isinstance(other, q.Or)
        and (listed := _either(negate(one), negate(other)))
    ):
        return negate(listed)
    return (
        _from_until(one, other) or _from_until(other, one) or _month_of(one, other) or _month_of(other, one)
    )


def _from_until(start: q.Condition, end: q.Condition) -> q.Within | None:
    match start, end:
        case (
            q.Comparison(left, q.Comparator.GE, q.Period(first, _)),
            q.Comparison(same, q.Comparator.LT | q.Comparator.LE as comparator, q.Period() as bound),
        ) if left == same:
            last = bound.last if comparator is q.Comparator.LE else bound.first - _DAY
            return q.Within(left, q.Period(first, last)) if first <= last else None
    return None


def _month_of(year: q.Condition, months: q.Condition) -> q.Within | None:
    """Year 2024 and month 3 is March 2024."""
    match months:
        case q.Comparison(q.DatePart(q.Part.MONTH, column), q.Comparator.EQ, q.Number(int(low))):
            high = low
        case q.Between(q.DatePart(q.Part.MONTH, column), q.Number(int(low)), q.Number(int(high))):
            pass
        case _:
            return None
    if not isinstance(year, q.Within) or year.left != column or not 1 <= low <= high <= 12:
        return None
    first, last = year.period.first, year.period.last
    if (first, last) != (date(first.year, 1, 1), date(first.year, 12, 31)):
        return None
    return q.Within(
        column,
        q.Period(first.replace(month=low), last if high == 12 else first.replace(month=high + 1) - _DAY),
    )
