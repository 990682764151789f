"""Date functions, which no two engines share."""

from __future__ import annotations

from datetime import date

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.syntax import Sql, binary, call, cast, concat, literal

SECONDS_A_DAY = 86_400
_A_MONDAY = date(1900, 1, 1)


class Dates:
    """In the terms that sqlglot can translate to any dialect."""

    def day(self, day: date) -> Sql:
        return cast(literal(day.isoformat()), "DATE")

    def day_of(self, moment: Sql) -> Sql:
        return moment if isinstance(moment, exp.Cast) and moment.is_type("date") else cast(moment, "DATE")

    def field(self, name: str, moment: Sql) -> Sql:
        return exp.Extract(this=exp.Var(this=name), expression=moment)

    def weekday(self, moment: Sql) -> Sql:
        return binary(exp.Add, binary(exp.Mod, self.days_between(moment, self.day(_A_MONDAY), False), 7), 1)

    def quarter(self, moment: Sql) -> Sql:
        year, quarter = self.field("YEAR", moment), self.field("QUARTER", moment.copy())
        return concat(cast(year, "TEXT"), "-Q", cast(quarter, "TEXT"))

    def month(self, moment: Sql) -> Sql:
        return exp.TimeToStr(this=moment, format=literal("%Y-%m"))

    def week(self, moment: Sql, week_start: int) -> Sql:
        since_start = binary(exp.Mod, binary(exp.Add, self.weekday(moment.copy()), 7 - week_start), 7)
        return self.moved(self.day_of(moment), since_start, back=True, with_time=False)

    def moved(self, moment: Sql, days: Sql, back: bool, with_time: bool) -> Sql:
        days = exp.Neg(this=exp.Paren(this=days)) if back else days
        return exp.DateAdd(this=moment, expression=days, unit=exp.Var(this="DAY"))

    def days_between(self, later: Sql, earlier: Sql, with_time: bool) -> Sql:
        if with_time:
            return binary(exp.Div, cast(self.seconds_between(later, earlier), "DOUBLE"), SECONDS_A_DAY)
        return exp.DateDiff(
            this=self.day_of(later), expression=self.day_of(earlier), unit=exp.Var(this="DAY")
        )

    def seconds_between(self, later: Sql, earlier: Sql) -> Sql:
        return exp.DateDiff(this=later, expression=earlier, unit=exp.Var(this="SECOND"))

    def bucket(self, unit: q.Unit, moment: Sql, week_start: int) -> Sql:
        match unit:
            case q.Unit.YEAR:
                return self.field("YEAR", moment)
            case q.Unit.QUARTER:
                return self.quarter(moment)
            case q.Unit.MONTH:
                return self.month(moment)
            case q.Unit.WEEK:
                return self.week(moment, week_start)
            case q.Unit.DAY:
                return self.day_of(moment)

    def part(self, part: q.Part, moment: Sql) -> Sql:
        return self.weekday(moment) if part is q.Part.WEEKDAY else self.field(part.name, moment)


class SQLiteDates(Dates):
    def day(self, day: date) -> Sql:
        return literal(day.isoformat())

    def day_of(self, moment: Sql) -> Sql:
        return moment if isinstance(moment, exp.Literal) else call("DATE", moment)

    def field(self, name: str, moment: Sql) -> Sql:
        code = {"YEAR": "%Y", "MONTH": "%m", "HOUR": "%H", "DOW": "%w"}[name]
        return cast(call("STRFTIME", code, moment), "INT")

    def weekday(self, moment: Sql) -> Sql:
        return binary(exp.Add, binary(exp.Mod, binary(exp.Add, self.field("DOW", moment), 6), 7), 1)

    def quarter(self, moment: Sql) -> Sql:
        quarter = binary(exp.Div, binary(exp.Add, self.field("MONTH", moment.copy()), 2), 3)
        return concat(call("STRFTIME", "%Y-Q", moment), exp.Paren(this=quarter))

    def week(self, moment: Sql, week_start: int) -> Sql:
        return call("DATE", moment, "-6 days", f"weekday {week_start % 7}")

    def moved(self, moment: Sql, days: Sql, back: bool, with_time: bool) -> Sql:
        day_number = binary(exp.Sub if back else exp.Add, call("JULIANDAY", moment), days)
        return call("DATETIME" if with_time else "DATE", day_number)

    def days_between(self, later: Sql, earlier: Sql, with_time: bool) -> Sql:
        if not with_time:
            later, earlier = self.day_of(later), self.day_of(earlier)
        return binary(exp.Sub, call("JULIANDAY", later), call("JULIANDAY", earlier))


class PostgresDates(Dates):
    """DuckDB follows PostgreSQL here."""

    def field(self, name: str, moment: Sql) -> Sql:
        return cast(super().field(name, cast(moment, "TIMESTAMP") if name == "HOUR" else moment), "INT")

    def weekday(self, moment: Sql) -> Sql:
        return self.field("ISODOW", moment)

    def week(self, moment: Sql, week_start: int) -> Sql:
        if week_start == 1:
            return cast(call("DATE_TRUNC", "week", moment), "DATE")
        return super().week(moment, week_start)

    def moved(self, moment: Sql, days: Sql, back: bool, with_time: bool) -> Sql:
        span = binary(exp.Mul, days, exp.Interval(this=literal("1"), unit=exp.Var(this="DAY")))
        moved = binary(exp.Sub if back else exp.Add, moment, span)
        return moved if with_time else cast(moved, "DATE")

    def days_between(self, later: Sql, earlier: Sql, with_time: bool) -> Sql:
        if with_time:
            return super().days_between(later, earlier, with_time)
        return binary(exp.Sub, self.day_of(later), self.day_of(earlier))

    def seconds_between(self, later: Sql, earlier: Sql) -> Sql:
        return super().field("EPOCH", exp.Paren(this=binary(exp.Sub, later, earlier)))


class MySQLDates(Dates):
    def weekday(self, moment: Sql) -> Sql:
        return binary(exp.Add, call("WEEKDAY", moment), 1)

    def quarter(self, moment: Sql) -> Sql:
        return call("CONCAT", call("YEAR", moment), "-Q", call("QUARTER", moment.copy()))

    def moved(self, moment: Sql, days: Sql, back: bool, with_time: bool) -> Sql:
        seconds = binary(exp.Mul, days, -SECONDS_A_DAY if back else SECONDS_A_DAY)  # days may have a fraction
        moved = call("TIMESTAMPADD", exp.Var(this="SECOND"), seconds, moment)
        return moved if with_time else cast(moved, "DATE")

    def seconds_between(self, later: Sql, earlier: Sql) -> Sql:
        return call("TIMESTAMPDIFF", exp.Var(this="SECOND"), earlier, later)


_DATES = {"sqlite": SQLiteDates, "postgres": PostgresDates, "duckdb": PostgresDates, "mysql": MySQLDates}


def dates_for(dialect: str) -> Dates:
    return _DATES.get(dialect, Dates)()
