"""`sketchsql cache`: where the private cache is, how big, and a way to empty it."""

from __future__ import annotations

import click

from sketchsql.data.cache import VARIABLE, cache_location, cache_size, clear_cache


@click.command("cache")
@click.option("--clear", is_flag=True, help="Delete everything in the cache.")
def command(clear: bool) -> None:
    """Show or clear the private cache.

    It holds indexes of your cell values and working copies of CSV, Excel and Parquet files. Set
    SKETCHSQL_CACHE_DIR to a folder to move it, or to "off" to keep nothing.
    """
    folder = cache_location()
    if folder is None:
        click.echo(f"The cache is turned off by {VARIABLE}. Unset it to show or clear what was kept before.")
        return
    size = f"{cache_size() / 1e6:,.1f} MB"
    if clear:
        clear_cache()
    click.echo(f"Cleared {size} from {folder}" if clear else f"{folder}\t{size}")
