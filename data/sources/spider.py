"""Spider's tables.json, alone or laid over the database files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchsql.data.errors import InputError
from sketchsql.data.files import read_json
from sketchsql.data.schema import Column, ColumnType, ForeignKey, Schema, Table
from sketchsql.data.structure import build_schema
from sketchsql.data.types import column_type

_TYPES = {"time": ColumnType.TIMESTAMP, "others": ColumnType.TEXT}


def read_tables_json(path: str | Path) -> dict[str, Schema]:
    entries = read_json(path)
    if not isinstance(entries, list):
        raise InputError(f"{path}: expected a list of schemas, as in Spider's tables.json.")
    schemas = {}
    for number, entry in enumerate(entries, 1):
        try:
            schemas[entry["db_id"]] = _schema(entry)
        except KeyError as error:
            raise InputError(f"{path}, item {number}: {error} is missing.") from None
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise InputError(f"{path}, item {number}: not a schema in Spider's form ({error}).") from None
    return schemas


def overlay(listed: Schema, stored: Schema) -> Schema:
    """The order, keys and labels of tables.json, with the tables, columns and types that the file has."""
    tables = []
    for table in listed.tables:
        if real := stored.find(table.name):
            labels = {found.name: c.label for c in table.columns if (found := real.find(c.name))}
            columns = tuple(replace(real.column(name), label=label) for name, label in labels.items())
            # Spider lists only the first column of a composite primary key.
            key = real.primary_key or tuple(c.name for name in table.primary_key if (c := real.find(name)))
            key = key if set(key) <= set(labels) else ()
            tables.append(replace(real, columns=columns, primary_key=key, label=table.label))
    wanted = build_schema(listed.name, tables, listed.foreign_keys)
    keys = _regroup(wanted, stored)
    return build_schema(listed.name, tables, keys)


def _regroup(listed: Schema, stored: Schema) -> Iterator[ForeignKey]:
    """Spider lists a composite key pair by pair; the file says which pairs belong together."""
    whole = {
        (key.table, column, key.target, target): key
        for key in stored.foreign_keys
        for column, target in zip(key.columns, key.target_columns, strict=True)
        if len(key.columns) > 1
    }
    for key in listed.foreign_keys:
        yield whole.get((key.table, key.columns[0], key.target, key.target_columns[0]), key)


def _schema(entry: dict[str, Any]) -> Schema:
    names: list[str] = entry["table_names_original"]
    places: list[tuple[int, str]] = entry["column_names_original"]
    labels = entry.get("column_names", places)
    primary_keys = defaultdict(list)
    for key in entry["primary_keys"]:
        for index in key if isinstance(key, list) else [key]:
            primary_keys[places[index][0]].append(places[index][1])
    columns = defaultdict(list)
    for (owner, name), (_, label), declared in zip(places, labels, entry["column_types"], strict=True):
        kind, key = _TYPES.get(declared) or column_type(declared), primary_keys[owner]
        columns[owner].append(Column(name, kind, declared, name not in key, key == [name], label=label))
    tables = [
        Table(name, tuple(columns[index]), tuple(primary_keys[index]), label=label)
        for index, (name, label) in enumerate(zip(names, entry.get("table_names", names), strict=True))
        if not name.lower().startswith("sqlite_")
    ]
    keys = [
        ForeignKey(
            names[places[source][0]], (places[source][1],), names[places[target][0]], (places[target][1],)
        )
        for source, target in entry["foreign_keys"]
    ]
    schema = build_schema(entry["db_id"], tables, keys)
    return replace(schema, foreign_keys=tuple(_merge_composite(schema)))


def _merge_composite(schema: Schema) -> Iterator[ForeignKey]:
    """Pairs between two tables are one key when they reach different columns that include the primary key."""
    between = defaultdict(list)
    for key in schema.foreign_keys:
        between[key.table, key.target].append(key)
    for (table, target), keys in between.items():
        columns = tuple(key.columns[0] for key in keys)
        targets = tuple(key.target_columns[0] for key in keys)
        distinct = len(set(columns)) == len(set(targets)) == len(keys)
        primary_key = schema.table(target).primary_key
        if distinct and len(primary_key) > 1 and set(primary_key) == set(targets):
            yield ForeignKey(table, columns, target, targets)
        else:
            yield from keys
