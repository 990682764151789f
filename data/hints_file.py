"""Reading the TOML of a hints file. docs/hints.md describes it."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn
from zoneinfo import ZoneInfo, available_timezones

from sketchsql.data.errors import InputError
from sketchsql.data.files import read_text
from sketchsql.data.hints import ALL_COLUMNS, Definition, Hints
from sketchsql.data.schema import ForeignKey
from sketchsql.data.suggest import did_you_mean

FORMAT_VERSION = 1
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SETTINGS = ("version", "time_zone", "week_start", "tables")
_TABLE_SETTINGS = ("synonyms", "columns", "values", "hide", "add_keys", "forbid_keys", "measures", "filters")


def toml_string(text: str) -> str:
    """JSON's escapes are also TOML's, which wants DEL escaped too."""
    return re.sub("[\x7f-\x9f]", lambda c: f"\\u{ord(c[0]):04x}", json.dumps(text, ensure_ascii=False))


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_string(name)


@dataclass(frozen=True)
class _Entry:
    """A value in the file that knows where it is, for messages."""

    value: Any
    file: Path
    place: str = ""

    def fail(self, cause: str) -> NoReturn:
        raise InputError(f"{self.file}{f', {self.place}' if self.place else ''}: {cause}")

    def __getitem__(self, key: str) -> _Entry:
        return _Entry(self.value.get(key), self.file, f"{self.place}.{toml_key(key)}".removeprefix("."))

    def items(self) -> list[tuple[str, _Entry]]:
        if not isinstance(self.value, dict | None):
            self.fail("expected names with a value each, such as { name = ... }.")
        return [(key, self[key]) for key in self.value or {}]

    def allow(self, settings: Collection[str]) -> _Entry:
        for key, _ in self.items():
            if key not in settings:
                advice = did_you_mean(key, settings) or f" The settings here are {', '.join(settings)}."
                self.fail(f"there is no setting {toml_string(key)}.{advice}")
        return self

    def each(self) -> list[_Entry]:
        """The members of a list. One member may stand for the list."""
        if isinstance(self.value, list):
            return [
                _Entry(value, self.file, f"{self.place}, item {n}") for n, value in enumerate(self.value, 1)
            ]
        return [] if self.value is None else [self]

    def text(self) -> str:
        if not isinstance(self.value, str) or not self.value.strip():
            self.fail("this is missing." if self.value is None else "expected some text in quotes.")
        return self.value

    def texts(self) -> tuple[str, ...]:
        return tuple(entry.text() for entry in self.each())


def parse_hints(path: Path) -> Hints:
    try:
        root = _Entry(tomllib.loads(read_text(path)), path)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from None
    _check_version(root["version"])
    tables = {name: entry.allow(_TABLE_SETTINGS) for name, entry in root.allow(_SETTINGS)["tables"].items()}
    return Hints(
        table_synonyms={
            name: table["synonyms"].texts()
            for name, table in tables.items()
            if table["hide"].value is not True
        },
        column_synonyms={
            (name, column): entry.texts()
            for name, table in tables.items()
            for column, entry in table["columns"].items()
        },
        value_synonyms={
            (name, column): {stored: entry.texts() for stored, entry in values.items()}
            for name, table in tables.items()
            for column, values in table["values"].items()
        },
        added_keys=tuple(_keys(tables, "add_keys")),
        forbidden_keys=tuple(_keys(tables, "forbid_keys")),
        hidden=frozenset(
            (name, column) for name, table in tables.items() for column in _hidden(table["hide"])
        ),
        measures=tuple(_definitions(tables, "measures")),
        filters=tuple(_definitions(tables, "filters")),
        time_zone=_time_zone(root["time_zone"]),
        week_start=_week_start(root["week_start"]),
        origin=str(path),
    )


def _check_version(entry: _Entry) -> None:
    if type(entry.value) is int and entry.value > FORMAT_VERSION:
        entry.fail(f"format {entry.value} is newer than this sketchsql reads. Upgrade sketchsql.")
    if entry.value not in (None, FORMAT_VERSION):
        entry.fail(f"expected {FORMAT_VERSION}.")


def _hidden(entry: _Entry) -> tuple[str, ...]:
    return (ALL_COLUMNS,) * entry.value if isinstance(entry.value, bool) else entry.texts()


def _keys(tables: dict[str, _Entry], setting: str) -> Iterator[ForeignKey]:
    for name, table in tables.items():
        for entry in table[setting].each():
            if setting == "forbid_keys" and isinstance(entry.value, str):
                yield ForeignKey(name, entry.texts(), "", ())
                continue
            entry.allow(("from", "table", "to"))
            columns = entry["from"].texts() or entry["from"].fail("name the column that holds the key.")
            any_target = setting == "forbid_keys" and entry["table"].value is None and not entry["to"].value
            yield ForeignKey(name, columns, "" if any_target else entry["table"].text(), entry["to"].texts())


def _definitions(tables: dict[str, _Entry], setting: str) -> Iterator[Definition]:
    for table_name, table in tables.items():
        for name, entry in table[setting].items():
            if not name.strip():
                entry.fail("this needs a name.")
            if isinstance(entry.value, dict):
                entry.allow(("sql", "synonyms"))
                yield Definition(table_name, name, entry["sql"].text(), entry["synonyms"].texts())
            else:
                yield Definition(table_name, name, entry.text())


def _time_zone(entry: _Entry) -> str | None:
    if entry.value is None:
        return None
    name = entry.text()
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        advice = did_you_mean(name, sorted(available_timezones())) or ' Use a name such as "Europe/Oslo".'
        entry.fail(f"there is no time zone {toml_string(name)}.{advice}")


def _week_start(entry: _Entry) -> int:
    day = WEEKDAYS[0] if entry.value is None else entry.text().lower()
    if day not in WEEKDAYS:
        entry.fail(f"{toml_string(day)} is not a day of the week.{did_you_mean(day, WEEKDAYS)}")
    return WEEKDAYS.index(day) + 1
