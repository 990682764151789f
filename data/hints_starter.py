"""A hints file to start from: every table, with its hints commented out."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from sketchsql.data.errors import InputError
from sketchsql.data.files import write_atomically
from sketchsql.data.hints_file import FORMAT_VERSION, toml_key, toml_string
from sketchsql.data.schema import ForeignKey, Schema, Table

_PREAMBLE = f"""\
# Hints for sketchsql. Pass this file with --hints. As it stands it changes nothing.
version = {FORMAT_VERSION}
# time_zone = "UTC"
# week_start = "monday"

# What can go under a table, with an orders table as the example:
#   synonyms = ["sales"]                                  other names for the table
#   columns.total = ["amount", "spend"]                   for a column
#   values.status.shipped = ["sent"]                      for a stored value
#   hide = ["card_number"]                                never read or shown; true hides the table
#   add_keys = [{{ from = "buyer", table = "customers" }}]  a key that was not found
#   forbid_keys = ["store_number"]                        columns never to join on
#   measures.revenue = "sum(total)"                       a named number
#   filters."big order" = "total > 100"                   a named condition
"""


def starter_text(schema: Schema) -> str:
    inferred: dict[str, list[ForeignKey]] = {}
    for key in schema.foreign_keys:
        if key.inferred and not schema.table(key.target).role_of:
            inferred.setdefault(key.table, []).append(key)
    sections = ("\n".join(_section(table, inferred.get(table.name, []))) + "\n" for table in schema.tables)
    return "\n".join((_PREAMBLE, *sections))


def write_starter(path: Path, schema: Schema) -> None:
    """Never replaces a file, since that one may hold a user's work."""
    text = starter_text(schema)
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise InputError(f"{path} already exists, and a starter never replaces a file.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        with write_atomically(path) as file:
            file.write(text)
    except BaseException:
        path.unlink()
        raise


def _section(table: Table, inferred: list[ForeignKey]) -> Iterator[str]:
    header = f"[tables.{toml_key(table.name)}]"
    if table.role_of:
        # Commented out, because the role goes when its key is forbidden or hidden.
        yield f"# {header}  # a role of {toml_key(table.role_of)}\n# synonyms = []"
        return
    yield f"{header}\n# synonyms = []\n# hide = []"
    yield from (f"# columns.{toml_key(c.name)} = []" for c in table.columns if c.definition is None)
    if inferred:
        yield "# forbid_keys = [  # these were inferred: list any that are wrong"
        for key in inferred:
            columns = ", ".join(map(toml_string, key.columns))
            yield f"#   {{ from = [{columns}], table = {toml_string(key.target)} }},"
        yield "# ]"
