"""`sketchsql schema`: shows what was understood of a source."""

from __future__ import annotations

import json
from pathlib import Path

import click

from sketchsql.data.hints_starter import write_starter
from sketchsql.interfaces.printable import printable
from sketchsql.interfaces.schema_view import schema_json, schema_text
from sketchsql.interfaces.understood import hints_option, understand
from sketchsql.join import KeyGraph
from sketchsql.query.named import check_definitions


@click.command("schema")
@click.argument("source")
@hints_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of text.")
@click.option(
    "--starter",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write a hints file to start from, in place of showing the schema. Never replaces a file.",
)
def command(source: str, hints: Path | None, as_json: bool, starter: Path | None) -> None:
    """Show a source's tables, types, keys and roles.

    Keys that the source does not declare are marked as inferred.
    """
    if starter and as_json:
        raise click.UsageError("--starter prints no schema, so leave out --json.")
    understood = understand(source, hints)
    check_definitions(KeyGraph(understood.schema), understood.dialect)
    if as_json:
        click.echo(json.dumps(schema_json(understood.schema, understood.notes), indent=2))
        return
    if starter:
        write_starter(starter, understood.schema)
        click.echo(printable(f"Wrote {starter}. Edit it, then pass it with --hints."), err=True)
    else:
        click.echo(schema_text(understood.schema))
    for note in understood.notes:
        click.echo(f"Note: {printable(note)}", err=True)
