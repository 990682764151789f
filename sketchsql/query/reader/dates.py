"""The many ways in which SQL writes a day, a date bucket and a number of days."""

from __future__ import annotations

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.reader.own_forms import own_cut
from sketchsql.query.reader.syntax import bare, call, whole_number

_FORMATS: dict[str, q.Unit | q.Part] = {
    "%Y": q.Unit.YEAR,
    "YYYY": q.Unit.YEAR,
    "%Y-%m": q.Unit.MONTH,
    "YYYY-MM": q.Unit.MONTH,
    "%Y-%m-01": q.Unit.MONTH,
    "%Y-%W": q.Unit.WEEK,
    "%Y-%m-%d": q.Unit.DAY,
    "YYYY-MM-DD": q.Unit.DAY,
    "%m": q.Part.MONTH,
    "MM": q.Part.MONTH,
    "%u": q.Part.WEEKDAY,
    "%H": q.Part.HOUR,
    "HH24": q.Part.HOUR,
}
_FIELDS: dict[str, q.Unit | q.Part] = {
    "year": q.Unit.YEAR,
    "month": q.Part.MONTH,
    "isodow": q.Part.WEEKDAY,
    "hour": q.Part.HOUR,
}
_FIELD_FUNCTIONS: dict[type[exp.Expr], str] = {
    exp.Year: "year",
    exp.Month: "month",
    exp.Hour: "hour",
    exp.Quarter: "quarter",
    exp.DayOfWeekIso: "isodow",
}
_SLICES: dict[tuple[int | None, int | None], q.Unit | q.Part] = {
    (1, 4): q.Unit.YEAR,
    (0, 5): q.Unit.YEAR,
    (1, 7): q.Unit.MONTH,
    (1, 10): q.Unit.DAY,
    (6, 2): q.Part.MONTH,
    (12, 2): q.Part.HOUR,
}
_STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_NOW = ("now", "curdate", "getdate", "sysdate", "today")
_AMOUNT = re.compile(r"\s*([+-]?\d{1,6})\s*([a-z]+)\s*", re.IGNORECASE)


def unconverted(node: exp.Expr) -> exp.Expr:
    """The node without the conversions that only tell an engine that it is a moment."""
    while True:
        node = bare(node)
        name, arguments = call(node)
        implied = isinstance(node, exp.TsOrDsToTimestamp | exp.TsOrDsToDate) and not node.args.get("format")
        if implied or (
            isinstance(node, exp.Cast) and node.to.is_type("timestamp", "timestampntz", "datetime")
        ):
            node = node.this
        elif name == "datetime" and len(arguments) == 1:
            node = arguments[0]
        else:
            return node


def date_field(node: exp.Expr) -> tuple[str, exp.Expr] | None:
    """The field's name and the date in `EXTRACT(field FROM date)` and its kin."""
    name, arguments = call(node)
    if isinstance(node, exp.Extract):
        return node.name.lower(), node.expression
    if type(node) in _FIELD_FUNCTIONS:
        return _FIELD_FUNCTIONS[type(node)], node.this
    if name in ("date_part", "datepart") and len(arguments) == 2:
        return arguments[0].name.lower(), arguments[1]
    if name == "hour" and len(arguments) == 1:
        return name, arguments[0]
    if isinstance(node, exp.TimeToStr) and node.text("format") == "%w":
        return "dow", node.this
    return None


def date_cut(node: exp.Expr) -> tuple[q.Unit | q.Part, exp.Expr] | None:
    """The bucket or part that the node takes, and the date that it takes it of."""
    name, arguments = call(node)
    cut: q.Unit | q.Part | None = None
    moment = node.this
    if own := own_cut(node):
        return own
    if field := date_field(node):
        cut, moment = _FIELDS.get(field[0]), field[1]
    elif isinstance(node, exp.TimeToStr | exp.ToChar):
        cut = _FORMATS.get(node.text("format"))
    elif name == "date_format" and len(arguments) == 2:
        cut, moment = _FORMATS.get(arguments[1].name), arguments[0]
    elif isinstance(node, exp.DateTrunc | exp.TimestampTrunc):
        cut = next((unit for unit in q.Unit if unit == node.text("unit").lower()), None)
    elif isinstance(node, exp.Substring):
        cut = _SLICES.get((whole_number(node.args.get("start")), whole_number(node.args.get("length"))))
    elif isinstance(node, exp.Cast) and node.to.is_type("date"):
        return date_cut(bare(moment)) or (q.Unit.DAY, unconverted(moment))
    elif (modified := _date_call(node)) is not None:
        moment, modifiers = modified
        cut = {(): q.Unit.DAY, ("start of month",): q.Unit.MONTH, ("start of year",): q.Unit.YEAR}.get(
            modifiers
        )
    return None if cut is None else (cut, unconverted(moment))


def _date_call(node: exp.Expr) -> tuple[exp.Expr, tuple[str, ...]] | None:
    """The date and the modifiers in SQLite's `date(...)`."""
    name, arguments = call(node)
    if isinstance(node, exp.Date | exp.TsOrDsToDate):
        arguments = list(node.iter_expressions())
    elif name not in ("date", "datetime"):
        return None
    if not arguments or not all(modifier.is_string for modifier in arguments[1:]):
        return None
    return arguments[0], tuple(modifier.name.lower() for modifier in arguments[1:])


def shift(node: exp.Expr) -> tuple[exp.Expr, relativedelta] | None:
    """The date and the distance, if the node moves a date by a fixed interval."""
    name, arguments = call(node)
    moment, sign = node.this, -1 if isinstance(node, exp.Sub | exp.DateSub) else 1
    if isinstance(node, exp.Add | exp.Sub | exp.DateAdd | exp.DateSub):
        interval = bare(node.expression)
        if isinstance(interval, exp.Interval):
            amount, unit = whole_number(interval.this), interval.text("unit")
        else:
            amount, unit = whole_number(interval), node.text("unit")
        distance = _distance(f"{amount} {unit}")
    elif name == "dateadd" and len(arguments) == 3:
        moment, distance = arguments[2], _distance(f"{whole_number(arguments[1])} {arguments[0].name}")
    elif (modified := _date_call(node)) and len(modified[1]) == 1:
        moment, distance = modified[0], _distance(modified[1][0])
    else:
        return None
    return None if distance is None else (unconverted(moment), distance * sign)


def _distance(text: str) -> relativedelta | None:
    match = _AMOUNT.fullmatch(text)
    step = _STEPS.get(match[2].lower().removesuffix("s")) if match else None
    return step * int(match[1]) if match and step else None


def days_between(node: exp.Expr) -> tuple[exp.Expr, exp.Expr] | None:
    """The later and the earlier date, if the node is a function that gives their difference in days."""
    name, arguments = call(node)
    if name == "timestampdiff" and len(arguments) == 3 and arguments[0].name.lower() == "day":
        return arguments[2], arguments[1]
    if (
        isinstance(node, exp.DateDiff)
        and node.this.name.lower() == "day"
        and (later := node.args.get("unit"))
    ):
        # SQL Server's order of arguments, read in a dialect that expects the unit last.
        return exp.column(later.name) if isinstance(later, exp.Var) else later, node.expression
    if isinstance(node, exp.DateDiff) and node.text("unit").lower() in ("", "day"):
        return node.this, node.expression
    return None


def constant_day(node: exp.Expr, today: date) -> date | None:
    """The day that an expression without columns comes to. A bare string is left to its column's type."""
    return None if node.is_string else day_of(node, today)


def day_of(node: exp.Expr, today: date) -> date | None:
    try:
        return _day(node, today)
    except (OverflowError, ValueError):
        return None


def _day(node: exp.Expr, today: date) -> date | None:
    node = unconverted(node)
    name, arguments = call(node)
    if isinstance(node, exp.AtTimeZone) and isinstance(node.this, exp.CurrentTimestamp | exp.CurrentDate):
        return today  # how sqlglot reads SQLite's 'now'
    if isinstance(node, exp.CurrentDate | exp.CurrentTimestamp) or (name in _NOW and not arguments):
        return today
    if node.is_string:
        return today if node.name.lower() == "now" else iso_day(node.name)
    if name == "julianday" and len(arguments) == 1:
        return _day(arguments[0], today)
    if moved := shift(node):
        start = _day(moved[0], today)
        return start and start + moved[1]
    if (cut := date_cut(node)) and isinstance(cut[0], q.Unit) and gives_date(node):
        day = _day(cut[1], today)
        return day and period_around(day, cut[0]).first
    return None


def constant_year(node: exp.Expr, today: date) -> int | None:
    """The number that `year(now())` or `year(now()) - 2` comes to."""
    node = bare(node)
    if isinstance(node, exp.Cast):
        return constant_year(node.this, today)
    if isinstance(node, exp.Add | exp.Sub) and (years := whole_number(node.expression)) is not None:
        start = constant_year(node.this, today)
        return start and start + (years if isinstance(node, exp.Add) else -years)
    cut = date_cut(node)
    day = day_of(cut[1], today) if cut and cut[0] is q.Unit.YEAR and not gives_date(node) else None
    return day.year if day else None


def gives_date(node: exp.Expr) -> bool:
    """Whether a bucket's value is its first day, and not a label such as 2024 or '2024-03'."""
    return isinstance(node, exp.DateTrunc | exp.TimestampTrunc | exp.Cast) or _date_call(node) is not None


def iso_day(text: str) -> date | None:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def period_around(day: date, unit: q.Unit) -> q.Period:
    first = {
        q.Unit.YEAR: day.replace(month=1, day=1),
        q.Unit.QUARTER: day.replace(month=day.month - (day.month - 1) % 3, day=1),
        q.Unit.MONTH: day.replace(day=1),
        q.Unit.WEEK: day - timedelta(days=day.weekday()),
        q.Unit.DAY: day,
    }[unit]
    return q.Period(first, first + (_STEPS[unit] - _STEPS["day"]))


def labelled_period(label: str) -> tuple[q.Unit, q.Period] | None:
    """The period that '2024', '2024-Q1', '2024-03' or '2024-03-05' stands for."""
    if quarter := re.fullmatch(r"(\d{4})-Q([1-4])", label):
        unit, day = q.Unit.QUARTER, iso_day(f"{quarter[1]}-{3 * int(quarter[2]):02}-01")
    else:
        unit = {4: q.Unit.YEAR, 7: q.Unit.MONTH}.get(len(label), q.Unit.DAY)
        day = iso_day(label + {q.Unit.YEAR: "-01-01", q.Unit.MONTH: "-01"}.get(unit, ""))
    return (unit, period_around(day, unit)) if day else None
