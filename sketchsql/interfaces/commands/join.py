"""`sketchsql join`: prints the FROM clause that connects some tables."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from sketchsql.interfaces.printable import printable
from sketchsql.interfaces.understood import hints_option, understand
from sketchsql.join import KeyGraph, from_clause
from sketchsql.join.graph import METHODS


@click.command("join")
@click.argument("source")
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default=METHODS[0],
    show_default=True,
    help="The Steiner tree, or its breadth-first baseline.",
)
@hints_option
def command(source: str, tables: tuple[str, ...], method: str, hints: Path | None) -> None:
    """Print the FROM clause that joins some tables.

    It adds the tables that lie between them. A TABLE may be a role, as `sketchsql schema` lists them.
    """
    schema, dialect, _ = understand(source, hints)
    tree = KeyGraph(schema).join_tree(tables, method)
    clause = from_clause(tree, schema, dialect)
    # A pipe gets the names exactly, or the clause would not run.
    click.echo("\n".join(map(printable, clause.split("\n"))) if sys.stdout.isatty() else clause, color=True)
    for key in (step.key for step in tree.steps if step.key.inferred):
        note = f"Note: the key from {key.table} ({', '.join(key.columns)}) to {key.target} was inferred."
        click.echo(printable(note), err=True)
