"""How fast pairs are synthesized for the business databases, and whether their labels can be learnt.

    python benchmarks/synthesis.py [--count N] [--seed N] [--held-out]

The pairs are made unchecked, as training makes them. Each query is then run, and each literal is
looked for among the linker's candidates.
"""

from __future__ import annotations

import time
from collections import Counter

import click

from sketchsql.context import Context
from sketchsql.data.errors import QueryFailed
from sketchsql.linking.gold import gold_literals, points_at
from sketchsql.query.safe import safe_sql
from sketchsql.synthesis import synthesize
from sketchsql.synthesis.sample_rows import TODAY
from sketchsql.synthesis.schemas import business_databases


@click.command()
@click.option("--count", default=50, show_default=True, help="Pairs for each database.")
@click.option("--seed", default=0, show_default=True)
@click.option("--held-out", is_flag=True, help="Use the held-out businesses and wordings.")
def main(count: int, seed: int, held_out: bool) -> None:
    tally: Counter[str] = Counter()
    seconds = 0.0
    for database, hints in business_databases(held_out, seed):
        context = Context(database, hints)
        linker = context.linker
        started = time.process_time()
        pairs = list(synthesize(context, count, seed, TODAY, check=False, held_out=held_out))
        seconds += time.process_time() - started
        tally["pairs"] += len(pairs)
        for pair in pairs:
            if pair.query is None:
                tally["unanswerable"] += 1
                continue
            try:
                database.run(safe_sql(pair.query, context.graph, database.dialect, today=TODAY), max_rows=1)
            except QueryFailed as error:
                tally["failed to run"] += 1
                click.echo(f"{pair.question}: {error}", err=True)
            candidates = linker.link(pair.question, TODAY).candidates
            for _, column, literal in gold_literals(pair.query):
                tally["literals"] += 1
                tally["literals not offered"] += not any(points_at(c, column, literal) for c in candidates)
    for name in ("pairs", "unanswerable", "failed to run", "literals", "literals not offered"):
        click.echo(f"{name}: {tally[name]}")
    click.echo(f"pairs per CPU second: {tally['pairs'] / seconds:.0f}")


if __name__ == "__main__":
    main()
