"""What `serve` and `mcp` share."""

import click

from sketchsql.data.database import DEFAULT_TIMEOUT

timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, 10**5, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="Stop a query after this long.",
)
