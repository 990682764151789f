"""`sketchsql serve`: the web page and the HTTP API."""

from __future__ import annotations

import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Unpack

import click

import sketchsql
from sketchsql.interfaces.asking_options import Asking, asking_options
from sketchsql.interfaces.extras import require_extra
from sketchsql.interfaces.printable import printable
from sketchsql.interfaces.serving_options import timeout_option


@click.command("serve")
@click.argument("source")
@asking_options
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token.")
@click.option(
    "--token",
    envvar="SKETCHSQL_TOKEN",
    show_envvar=True,
    help="The secret that clients must send. One is made up if it is needed and not given.",
)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="A further host name to answer to, such as a proxy's. It needs a token too.",
)
@click.option(
    "--pairs",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help="Where approved questions and their SQL are saved. [default: in your data folder]",
)
@click.option(
    "--max-rows", type=click.IntRange(1), default=1000, show_default=True, help="The most rows in an answer."
)
@timeout_option
@click.option("--no-open", is_flag=True, help="Do not open the page in a browser.")
def command(
    source: str,
    port: int,
    host: str,
    token: str | None,
    allow_host: tuple[str, ...],
    pairs: Path | None,
    max_rows: int,
    timeout: float,
    no_open: bool,
    **asking: Unpack[Asking],
) -> None:
    """Serve a web page and an HTTP API for a source."""
    require_extra("serve", "fastapi", "uvicorn")
    from sketchsql.interfaces.web.desk import Desk
    from sketchsql.interfaces.web.guards import Access
    from sketchsql.interfaces.web.pairs import PairFile, default_path
    from sketchsql.interfaces.web.pauses import shorten_pauses
    from sketchsql.interfaces.web.server import WebServer, address_of, listen

    access = Access.for_host(host, token, allow_host)
    with listen(host, port) as listener, sketchsql.connect(source, **asking) as connection:
        desk = Desk(connection, PairFile(pairs or default_path(connection.database)), max_rows, timeout)
        connection.translate("how many")  # indexes the cells now, so that the first keystroke need not
        server = WebServer(desk, access)
        shorten_pauses()
        link = address_of(listener) + (f"#token={access.token}" if access.token and not token else "")
        _say(f"Serving {connection.schema.name} at {link}")
        _say(f"Approved questions go to {desk.pairs.path}")
        if access.is_public:
            _say(
                "Other machines can connect. Traffic is not encrypted: use a trusted network or a TLS proxy."
            )
        _say("Press Ctrl-C to stop.")
        # A token on a browser's command line could be read by other users.
        if sys.stderr.isatty() and not no_open and not access.token:
            threading.Thread(target=click.launch, args=[link], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run([listener])


def _say(line: str) -> None:
    click.echo(printable(line), err=True)
