"""Business databases to train on: each blueprint, filled with rows, in a house style that a seed picks."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from random import Random

import sqlglot
from sqlglot import exp

from sketchsql.context import Context
from sketchsql.data.database import Database
from sketchsql.data.hints import Definition, Hints
from sketchsql.data.names import singular
from sketchsql.data.schema import Schema
from sketchsql.data.source import open_script
from sketchsql.synthesis.blueprints import (
    PRIMARY_KEY,
    Blueprint,
    ColumnPlan,
    TablePlan,
    blueprints,
    vocabulary,
)
from sketchsql.synthesis.house_style import HouseStyle
from sketchsql.synthesis.sample_rows import Cells, sample_cells

CLUTTERED_SHARE = 0.35
_DECLARED_TYPES = {
    "id": "INTEGER",
    "key": "INTEGER",
    "int": "INTEGER",
    "real": "REAL",
    "money": "DECIMAL(10,2)",
}
_DATE_TYPES = {"date": "DATE", "time": "DATETIME"}


@dataclass(frozen=True)
class Business:
    blueprint: Blueprint
    style: HouseStyle
    cells: Mapping[str, Cells]
    """By the blueprint's names."""
    database: Database
    hints: Hints | None


def business_databases(held_out: bool = False, seed: int = 0) -> Iterator[tuple[Database, Hints | None]]:
    """Every business, in memory. Its schema's synonyms are the words that staff would use, not hints."""
    for blueprint in blueprints(held_out):
        business = build_business(blueprint, seed)
        yield business.database, business.hints


def build_business(blueprint: Blueprint, seed: int) -> Business:
    rng = Random(f"{blueprint.name} {seed}")
    style = HouseStyle.draw(rng)
    tables = list(blueprint.tables.values())
    if rng.random() < CLUTTERED_SHARE:
        tables += rng.sample(vocabulary().irrelevant_tables, rng.randint(1, 6))
    rng.shuffle(tables)
    cells = {table.name: sample_cells(table, blueprint.tables, rng) for table in tables}

    statements = [_create(table, blueprint, style) for table in tables]
    statements += [_insert(table, cells[table.name], style) for table in tables]
    statements += [
        f'CREATE VIEW "{style.other_name(name)}" AS {_restyled(sql, blueprint, style).sql("sqlite")}'
        for name, sql in blueprint.views.items()
    ]
    database = open_script(blueprint.name, ";\n".join(statements))
    database.schema = _with_synonyms(database.schema, blueprint, style)
    measures = _definitions(blueprint.measures, blueprint, style)
    filters = _definitions(blueprint.filters, blueprint, style)
    hints = Hints(measures=measures, filters=filters) if measures or filters else None
    return Business(blueprint, style, cells, database, hints)


def unaided(database: Database, hints: Hints | None) -> Context:
    """A business without the synonyms that its questions were worded with, so the model must learn them."""
    tables = tuple(
        replace(table, synonyms=(), columns=tuple(replace(column, synonyms=()) for column in table.columns))
        for table in database.schema.tables
    )
    bare = copy.copy(database)
    bare.schema = replace(database.schema, tables=tables)
    return Context(bare, hints)


def _create(table: TablePlan, blueprint: Blueprint, style: HouseStyle) -> str:
    def declaration(column: ColumnPlan) -> str:
        text = f'"{style.column_name(table, column.name)}" {_declared_type(column, table, style)}'
        if column.kind == "id":
            return f"{text} PRIMARY KEY"
        if column.kind == "key":
            target = blueprint.tables[column.arguments[0]]
            # Only a key that is named after its target can be left for inference to find.
            if style.declares_keys or column.name != f"{singular(target.name)}_id":
                text += (
                    f' REFERENCES "{style.table_name(target)}" ("{style.column_name(target, PRIMARY_KEY)}")'
                )
        return text if column.nullable or not style.declares_keys else f"{text} NOT NULL"

    return f'CREATE TABLE "{style.table_name(table)}" ({", ".join(map(declaration, table.columns.values()))})'


def _declared_type(column: ColumnPlan, table: TablePlan, style: HouseStyle) -> str:
    if column.kind == "after":
        return _declared_type(table.columns[column.arguments[0]], table, style)
    if column.kind == "flag":
        return style.flag[0]
    return (_DECLARED_TYPES if style.dates_as_text else _DECLARED_TYPES | _DATE_TYPES).get(
        column.kind, "TEXT"
    )


def _insert(table: TablePlan, cells: Cells, style: HouseStyle) -> str:
    _, yes, no = style.flag

    def literal(cell: object) -> str:
        if cell is None:
            return "NULL"
        stored = (yes if cell else no) if isinstance(cell, bool) else cell
        return str(stored) if isinstance(stored, int | float) else "'" + str(stored).replace("'", "''") + "'"

    rows = (f"({','.join(map(literal, row))})" for row in zip(*cells.values(), strict=True))
    return f'INSERT INTO "{style.table_name(table)}" VALUES {",".join(rows)}'


def _restyled(sql: str, blueprint: Blueprint, style: HouseStyle) -> exp.Expr:
    tree = sqlglot.parse_one(sql, dialect="sqlite")
    for node in list(tree.walk()):
        if isinstance(node, exp.Column):
            table = blueprint.tables[node.table]
            node.replace(
                exp.column(style.column_name(table, node.name), style.table_name(table), quoted=True)
            )
        elif isinstance(node, exp.Table):
            node.set("this", exp.to_identifier(style.table_name(blueprint.tables[node.name]), quoted=True))
        elif isinstance(node, exp.Alias):
            node.set("alias", exp.to_identifier(style.other_name(node.alias), quoted=True))
    return tree


def _definitions(
    written: Mapping[str, str], blueprint: Blueprint, style: HouseStyle
) -> tuple[Definition, ...]:
    trees = {name: _restyled(sql, blueprint, style) for name, sql in written.items()}
    return tuple(
        Definition(next(tree.find_all(exp.Column)).table, name, tree.sql("sqlite"))
        for name, tree in trees.items()
    )


def _with_synonyms(schema: Schema, blueprint: Blueprint, style: HouseStyle) -> Schema:
    tables = {table.name: table for table in schema.tables}
    for plan in blueprint.tables.values():
        table = tables[style.table_name(plan)]
        planned = zip(table.columns, plan.columns.values(), strict=True)
        columns = tuple(replace(column, synonyms=written.synonyms) for column, written in planned)
        tables[table.name] = replace(table, columns=columns, synonyms=plan.synonyms)
    return replace(schema, tables=tuple(tables.values()))
