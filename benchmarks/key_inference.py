"""Hide the foreign keys that Spider's databases declare, infer them, and report precision and recall.

    python benchmarks/key_inference.py [DATA] [--no-rows] [--no-primary-keys] [--misses]

A key counts once for each pair of columns, as in tables.json. A key that is inferred but not declared
counts as wrong, even where the database's authors merely forgot it.
"""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import click

from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import read_examples
from sketchsql.data.schema import Schema
from sketchsql.data.sources.schema_only import SchemaOnly
from sketchsql.join.evidence import Evidence
from sketchsql.join.identity import with_identities
from sketchsql.join.inference import with_inferred_keys


def column_pairs(schema: Schema) -> set[str]:
    return {
        f"{key.table}.{column} -> {key.target}.{target}"
        for key in schema.foreign_keys
        for column, target in zip(key.columns, key.target_columns, strict=True)
    }


def without_primary_keys(schema: Schema) -> Schema:
    tables = (
        replace(table, primary_key=(), columns=tuple(replace(c, unique=False) for c in table.columns))
        for table in schema.tables
    )
    return replace(schema, tables=tuple(tables))


@click.command(help=__doc__)
@click.argument("data", envvar="SKETCHSQL_DATA", type=click.Path(exists=True, path_type=Path))
@click.option("--no-rows", is_flag=True, help="Go by names and types alone.")
@click.option("--no-primary-keys", is_flag=True, help="Hide primary keys too, as in a folder of CSV files.")
@click.option("--misses", is_flag=True, help="List the mistakes on the training databases.")
def main(data: Path, no_rows: bool, no_primary_keys: bool, misses: bool) -> None:
    dev = {example.db_id for example in read_examples(data / "spider/dev.json")}
    counts: dict[str, Counter[str]] = {"training": Counter(), "dev": Counter(), "all": Counter()}
    seconds = 0.0
    with Catalog(db_dir=data / "spider/database", tables=data / "spider/tables.json") as catalog:
        for db_id in catalog.db_ids():
            database = catalog.database(db_id)
            bare = replace(database.schema, foreign_keys=())
            bare = without_primary_keys(bare) if no_primary_keys else bare
            start = time.process_time()
            evidence = Evidence(SchemaOnly(bare) if no_rows else database)
            inferred = column_pairs(with_inferred_keys(with_identities(bare, evidence), evidence))
            seconds += time.process_time() - start
            declared = column_pairs(database.schema)
            for split in ("dev" if db_id in dev else "training", "all"):
                counts[split].update(
                    databases=1,
                    declared=len(declared),
                    inferred=len(inferred),
                    right=len(declared & inferred),
                )
            if misses and db_id not in dev:
                for pair in sorted(inferred ^ declared):
                    print(db_id, "missed" if pair in declared else "extra", pair)
    print(
        f"{'':10}{'databases':>10}{'declared':>10}{'inferred':>10}{'right':>7}{'precision':>11}{'recall':>8}"
    )
    for split, count in counts.items():
        print(
            f"{split:10}{count['databases']:10}{count['declared']:10}{count['inferred']:10}{count['right']:7}"
            f"{count['right'] / count['inferred']:11.1%}{count['right'] / count['declared']:8.1%}"
        )
    print(f"{1000 * seconds / counts['all']['databases']:.0f} ms of CPU a database")


if __name__ == "__main__":
    main()
