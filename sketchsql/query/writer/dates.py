"""Date functions, which no two engines share."""

from __future__ import annotations

from datetime import date

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.syntax import Sql, binary, call, cast, literal


class SQLiteDates:
    def day(self, day: date) -> Sql:
        return literal(day.isoformat())

    def _field(self, code: str, moment: Sql) -> Sql:
        return cast(call("STRFTIME", code, moment), "INT")

    def bucket(self, unit: q.Unit, moment: Sql, week_start: int) -> Sql:
        match unit:
            case q.Unit.YEAR:
                return self._field("%Y", moment)
            case q.Unit.QUARTER:
                quarter = binary(exp.Div, binary(exp.Add, self._field("%m", moment.copy()), 2), 3)
                quarter.set("typed", True)
                return exp.DPipe(this=call("STRFTIME", "%Y-Q", moment), expression=exp.Paren(this=quarter))
            case q.Unit.MONTH:
                return call("STRFTIME", "%Y-%m", moment)
            case q.Unit.WEEK:
                return call("DATE", moment, "-6 days", f"weekday {week_start % 7}")
            case q.Unit.DAY:
                return call("DATE", moment)

    def part(self, part: q.Part, moment: Sql) -> Sql:
        if part is q.Part.WEEKDAY:
            return binary(exp.Add, self._field("%w", call("DATE", moment, "-1 day")), 1)
        return self._field("%m" if part is q.Part.MONTH else "%H", moment)

    def moved(self, moment: Sql, days: Sql, back: bool, with_time: bool) -> Sql:
        return call(
            "DATETIME" if with_time else "DATE",
            binary(exp.Sub if back else exp.Add, call("JULIANDAY", moment), days),
        )

    def days_between(self, later: Sql, earlier: Sql, with_time: bool) -> Sql:
        if not with_time:
            later, earlier = call("DATE", later), call("DATE", earlier)
        return binary(exp.Sub, call("JULIANDAY", later), call("JULIANDAY", earlier))


def dates_for(dialect: str) -> SQLiteDates:
    return SQLiteDates()
