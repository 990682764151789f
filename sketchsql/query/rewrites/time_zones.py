"""Zoned timestamps are cut into days, and shown, in one time zone."""

from __future__ import annotations

from bisect import bisect_left
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from sqlglot import exp

from sketchsql.data.errors import InputError
from sketchsql.data.schema import Column
from sketchsql.query import tree as q
from sketchsql.query.rewrites.stored_dates import iso_as
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.dates import dates_for
from sketchsql.query.writer.plan import Setting
from sketchsql.query.writer.syntax import (
    Sql,
    binary,
    call,
    cast,
    concat,
    literal,
    or_else,
    unless_equal,
)

_EPOCH = "1970-01-01 00:00:00"
_LAST_KNOWN = int(datetime(2050, 1, 1, tzinfo=UTC).timestamp())
_WEEK = 7 * 86_400
_WITHOUT_ZONE_RULES = ("sqlite", "mysql")  # MySQL's are an optional install, and give NULL when absent


def use_one_time_zone(node: q.Node, sql: Sql, block: Block) -> Sql:
    setting = block.setting
    match node:
        case q.Column() if setting.column(node).zoned:
            return _local_time(_instant(sql, setting.column(node), setting.dialect), setting)
        case q.Comparison(q.Column() as left, _, q.Period()) if setting.column(left).zoned:
            # Converting a period's edges is shorter than converting every cell, and can use an index.
            for edge in (sql.this, sql.expression) if isinstance(sql, exp.Connector) else (sql,):
                day = date.fromisoformat(edge.expression.name)
                edge.set("this", _instant(block.source.column(left), setting.column(left), setting.dialect))
                edge.set("expression", _midnight(day, setting))
    return sql


def _midnight(day: date, setting: Setting) -> Sql:
    moment = datetime.combine(day, time(), _zone(setting.calendar.zone_name))
    if setting.dialect in _WITHOUT_ZONE_RULES:
        return literal(int(moment.timestamp()))
    return cast(literal(moment.isoformat(" ")), "TIMESTAMPTZ")


def _instant(cell: Sql, column: Column, dialect: str) -> Sql:
    """As the engine's zoned type, or in seconds since 1970 where it knows no zones."""
    if column.date_format in ("unix", "unix_ms"):
        seconds = binary(exp.Div, cell, 1000.0) if column.date_format == "unix_ms" else cell
        return seconds if dialect in _WITHOUT_ZONE_RULES else exp.UnixToTime(this=seconds)
    if dialect == "sqlite":  # it reads the offset +02:00, but neither +02 nor +0200
        split = concat(call("SUBSTR", cell.copy(), -2, -99), ":", call("SUBSTR", cell.copy(), -2))
        forms = (call("STRFTIME", "%s", form) for form in (cell, concat(cell.copy(), ":00"), split))
        return cast(or_else(*forms), "INT")
    if dialect != "mysql":
        return iso_as(cell, "TIMESTAMPTZ", dialect) if column.stored_as_text else cell
    if not column.stored_as_text:
        return call("UNIX_TIMESTAMP", cell)
    written = call("REGEXP_SUBSTR", call("SUBSTRING", cell.copy(), 17), "[-+][0-9:]+$")
    digits = call(
        "RPAD", call("REPLACE", or_else(unless_equal(written, ""), literal("+00")), ":", ""), 5, "0"
    )
    clock = cast(call("REGEXP_SUBSTR", cell, "^.{10}[ T][0-9:]+"), "DATETIME")
    utc = call("CONVERT_TZ", clock, call("INSERT", digits, 4, 0, ":"), "+00:00")
    return dates_for(dialect).seconds_between(utc, literal(_EPOCH))


def _local_time(instant: Sql, setting: Setting) -> Sql:
    if setting.dialect == "sqlite" and not setting.calendar.time_zone:
        return call("DATETIME", instant, "unixepoch", "localtime")
    zone = _zone(setting.calendar.zone_name)
    if setting.dialect not in _WITHOUT_ZONE_RULES:
        return exp.Paren(this=exp.AtTimeZone(this=instant, zone=literal(zone.key)))
    (_, first), *changes = _offsets(zone)
    later = [
        exp.If(this=binary(exp.GTE, instant.copy(), since), true=literal(offset))
        for since, offset in reversed(changes)
    ]
    if later or first:
        instant = binary(exp.Add, instant, exp.Case(ifs=later, default=literal(first)) if later else first)
    if setting.dialect == "sqlite":
        return call("DATETIME", instant, "unixepoch")
    return call("TIMESTAMPADD", exp.Var(this="SECOND"), instant, cast(literal(_EPOCH), "DATETIME"))


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(f'There is no time zone "{name}". Use a name such as Europe/Paris.') from None


@cache
def _offsets(zone: ZoneInfo) -> list[tuple[int, int]]:
    """Each offset from UTC that the zone has had or will have, with the instant at which it starts."""

    def offset(instant: int) -> int:
        return int((datetime.fromtimestamp(instant, zone).utcoffset() or timedelta()).total_seconds())

    found = [(0, offset(0))]
    for start in range(0, _LAST_KNOWN, _WEEK):
        if offset(start + _WEEK) != found[-1][1]:
            since = start + bisect_left(
                range(start, start + _WEEK), True, key=lambda t: offset(t) != found[-1][1]
            )
            found.append((since, offset(since)))
    return found
