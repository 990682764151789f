"""How much of each data set `Query` can say, and how well gold SQL survives the trip through it.

    python benchmarks/ceiling.py [DATA] [--set dev --set bird ...] [--every N] [--misses]

The trip is gold SQL -> Query (with its literals) -> join -> plain SQL. Its score, over all examples, is the
ceiling of any model. An example that cannot be read counts as wrong.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import click

from sketchsql.data.catalog import Catalog
from sketchsql.data.errors import SketchSQLError
from sketchsql.data.examples import Example, read_examples
from sketchsql.data.source import open_script
from sketchsql.eval import Prediction, evaluate
from sketchsql.join import KeyGraph, complete_schema
from sketchsql.query.plain import plain_sql
from sketchsql.query.reader import Unsayable, read_sql

SETS = {
    "dev": "spider/dev.json",
    "train": "spider/train_spider.json",
    "others": "spider/train_others.json",
    "cosql": "more-training/cosql.json",
    "bird": "more-training/bird.json",
    "gretel": "more-training/gretel.json",
}
SCORED = ("dev", "train", "others", "cosql")
"""The sets whose gold Spider's scorer reads."""
TODAY = date(2025, 6, 15)


def catalog_for(name: str, data: Path) -> Catalog:
    if name == "bird":
        return Catalog(tables=data / "more-training/bird_tables.json")
    return Catalog(db_dir=data / "spider/database", tables=data / "spider/tables.json")


def with_graphs(examples: Sequence[Example], catalog: Catalog) -> Iterator[tuple[Example, KeyGraph | None]]:
    """No graph for an example whose own script does not load."""
    graphs: dict[str | None, KeyGraph] = {}
    for example in examples:
        if example.script:
            try:
                database = open_script(example.db_id or "script", example.script)
            except SketchSQLError:
                yield example, None
                continue
            yield example, KeyGraph(complete_schema(database))
            database.close()
        else:
            if example.db_id not in graphs:
                graphs[example.db_id] = KeyGraph(complete_schema(catalog.database(example.db_id)))
            yield example, graphs[example.db_id]


def measure(name: str, examples: Sequence[Example], catalog: Catalog, show_misses: bool) -> None:
    causes: Counter[str] = Counter()
    written, seconds = [], 0.0
    for example, graph in with_graphs(examples, catalog):
        written.append("")
        if graph is None:
            causes["its script does not load"] += 1
            continue
        started = time.process_time()
        try:
            query = read_sql(example.query or "", graph, today=TODAY)
        except Unsayable as error:
            causes[error.cause] += 1
            if show_misses:
                click.echo(f"UNREAD {example.db_id}: {error}\n  {example.query}")
            continue
        finally:
            seconds += time.process_time() - started
        written[-1] = plain_sql(query, graph)

    count, read = len(examples), len(examples) - causes.total()
    milliseconds = 1000 * seconds / count
    click.echo(f"{name}: read {read} of {count} ({read / count:.1%}), {milliseconds:.1f} CPU ms each")
    for cause, times in causes.most_common():
        click.echo(f"  {times:5}  {cause}")
    if name in SCORED:
        report = evaluate(examples, [Prediction(sql) for sql in written], catalog)
        click.echo(f"  exact match {report.exact_match:.1f}, execution {report.execution:.1f}")
        for example, sql, scored in zip(examples, written, report.examples, strict=True):
            if show_misses and sql and not (scored.exact_match and scored.execution):
                verdict = f"exact={scored.exact_match} execution={scored.execution}"
                click.echo(f"CHANGED {example.db_id}: {verdict}\n  {example.query}\n  {sql}")


@click.command(help=__doc__)
@click.argument(
    "data", envvar="SKETCHSQL_DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--set", "names", multiple=True, type=click.Choice(list(SETS)), help="Default: all of them.")
@click.option("--every", default=1, type=click.IntRange(1), help="Take only every Nth example.")
@click.option("--misses", is_flag=True, help="Print each example that is not read, or does not survive.")
def main(data: Path, names: tuple[str, ...], every: int, misses: bool) -> None:
    for name in names or SETS:
        with catalog_for(name, data) as catalog:
            measure(name, read_examples(data / SETS[name])[::every], catalog, misses)


if __name__ == "__main__":
    main()
