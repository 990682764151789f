"""The made-up businesses in businesses/*.toml, as written: snake_case names, and a recipe for each column.

A table has `rows`, `also` (its synonyms), `common` (columns taken from common/vocabulary.toml) and a
primary key `id`. Every other entry is a column, `name = "RECIPE | synonym, synonym"`. A recipe that
starts with `?` leaves some cells NULL. The recipes are:

    A/B/C                  one of these         each A/B/C    a row for each, in place of `rows`
    > TABLE                a key                code PREFIX   a unique reference
    int|real|money LO HI   a number             flag          yes or no
    date [YEAR YEAR], time a recent moment      after COLUMN LO HI   that many days after another column
    person, company, email, phone, address, or the name of a pool in the vocabulary

`[views]`, `[measures]` and `[filters]` map names to SQL whose columns are qualified by their tables.
"""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("businesses")
PRIMARY_KEY = "id"
_TABLE_SETTINGS = ("rows", "also")
_NAMING_WORDS = ("name", "title", "subject", "headline")


@dataclass(frozen=True)
class ColumnPlan:
    name: str
    kind: str
    arguments: tuple[str, ...] = ()
    nullable: bool = False
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class TablePlan:
    name: str
    row_count: int
    columns: Mapping[str, ColumnPlan]
    synonyms: tuple[str, ...] = ()

    @property
    def display_columns(self) -> tuple[str, ...]:
        """What a person would call a row by. Empty for rows that have no name, such as payments."""
        if "first_name" in self.columns:
            return ("first_name", "last_name")
        return tuple(name for name in self.columns if name.endswith(_NAMING_WORDS))[:1]


@dataclass(frozen=True)
class Blueprint:
    name: str
    tables: Mapping[str, TablePlan]
    views: Mapping[str, str]
    measures: Mapping[str, str]
    filters: Mapping[str, str]
    held_out: bool


@dataclass(frozen=True)
class Vocabulary:
    pools: Mapping[str, tuple[str, ...]]
    abbreviations: Mapping[str, str]
    irrelevant_tables: tuple[TablePlan, ...]


@cache
def blueprints(held_out: bool = False) -> tuple[Blueprint, ...]:
    every = (_blueprint(path) for path in sorted(FOLDER.glob("*.toml")))
    return tuple(blueprint for blueprint in every if blueprint.held_out == held_out)


@cache
def vocabulary() -> Vocabulary:
    shared = _shared()
    pools = {name: tuple(values.split("/")) for name, values in shared["pools"].items()}
    return Vocabulary(pools, shared["abbreviations"], tuple(_tables(shared).values()))


@cache
def _shared() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "common" / "vocabulary.toml").read_text(encoding="utf-8"))


def _blueprint(path: Path) -> Blueprint:
    written = tomllib.loads(path.read_text(encoding="utf-8"))
    views, measures, filters = (written.get(section, {}) for section in ("views", "measures", "filters"))
    return Blueprint(path.stem, _tables(written), views, measures, filters, written.get("held_out", False))


def _tables(written: Mapping[str, Any]) -> dict[str, TablePlan]:
    return {name: _table(name, entries) for name, entries in written["tables"].items()}


def _table(name: str, entries: Mapping[str, Any]) -> TablePlan:
    own = {key: recipe for key, recipe in entries.items() if key not in (*_TABLE_SETTINGS, "common")}
    common = {key: _shared()["columns"][key] for key in entries.get("common", "").split()}
    recipes = common | own if "first_name" in common else own | common
    columns = {key: _column(key, recipe) for key, recipe in ({PRIMARY_KEY: "id"} | recipes).items()}
    listed = (len(column.arguments) for column in columns.values() if column.kind == "each")
    return TablePlan(name, entries.get("rows") or next(listed), columns, _phrases(entries.get("also", "")))


def _column(name: str, entry: str) -> ColumnPlan:
    written, _, synonyms = entry.partition(" | ")
    recipe = written.removeprefix("?")
    kind, *arguments = recipe.split()
    if "/" in recipe:
        kind, arguments = "each" if kind == "each" else "choice", recipe.removeprefix("each ").split("/")
    return ColumnPlan(
        name, "key" if kind == ">" else kind, tuple(arguments), recipe != written, _phrases(synonyms)
    )


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(filter(None, text.split(", ")))
