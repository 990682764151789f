"""How near the identifier splitter comes to the readable names of Spider's training databases.

Usage: python benchmarks/identifiers.py [DATA_FOLDER]
"""

import os
import re
import sys
from pathlib import Path

from sketchsql.data.examples import read_examples
from sketchsql.data.names import split_identifier
from sketchsql.data.sources.spider import read_tables_json


def split_on_case_and_signs(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name))


def main() -> None:
    spider = Path(sys.argv[1] if len(sys.argv) > 1 else os.environ["SKETCHSQL_DATA"], "spider")
    held_out = {example.db_id for example in read_examples(spider / "dev.json")}
    pairs = [
        (item.name, item.label or "")
        for db_id, schema in read_tables_json(spider / "tables.json").items()
        if db_id not in held_out
        for table in schema.tables
        for item in (table, *table.columns)
    ]
    for split in (split_on_case_and_signs, split_identifier):
        same = sum(split(name) == split_on_case_and_signs(label) for name, label in pairs)
        print(f"{split.__name__}: {same / len(pairs):.1%} of {len(pairs)} names equal their label")


if __name__ == "__main__":
    main()
