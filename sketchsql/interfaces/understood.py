"""The completed schema of a source, for the commands that need no model."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import click

from sketchsql.data.hints import read_hints
from sketchsql.data.schema import Schema
from sketchsql.data.source import open_source
from sketchsql.join import complete_schema

hints_option = click.option(
    "--hints", type=click.Path(path_type=Path), metavar="FILE", help="A TOML file of hints about the source."
)


class Understood(NamedTuple):
    schema: Schema
    dialect: str
    notes: tuple[str, ...]


def understand(source: str, hints_path: Path | None) -> Understood:
    hints = read_hints(hints_path) if hints_path else None
    with open_source(source, hints.hidden if hints else frozenset()) as database:
        return Understood(complete_schema(database, hints), database.dialect, database.notes)
