"""`sketchsql mcp`: serves read-only tools to an MCP client."""

from __future__ import annotations

from typing import Unpack

import click

import sketchsql
from sketchsql.interfaces.asking_options import Asking, asking_options
from sketchsql.interfaces.extras import require_extra
from sketchsql.interfaces.serving_options import timeout_option


@click.command("mcp")
@click.argument("source")
@asking_options
@timeout_option
def command(source: str, timeout: float, **asking: Unpack[Asking]) -> None:
    """Give an MCP client read-only tools, over stdio.

    The tools ask a question, describe the schema, find a value and get a join path.
    """
    require_extra("mcp", "mcp")
    from sketchsql.interfaces.mcp_server import create_server

    with sketchsql.connect(source, **asking) as connection:
        create_server(connection, timeout).run("stdio")
