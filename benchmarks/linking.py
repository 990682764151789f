"""The share of Spider's gold literals that are among the linker's candidates, and linking's speed."""

import argparse
import os
import time
from collections import Counter
from datetime import date
from pathlib import Path

from sketchsql.context import Context
from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import read_examples
from sketchsql.linking.gold import gold_literals, points_at, restate_periods
from sketchsql.query.reader import Unsayable, read_sql

TODAY = date(2020, 1, 1)


def parser_for(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("SKETCHSQL_DATA"))
    parser.add_argument("--set", default="dev", help="dev, train_spider or train_others")
    parser.add_argument("--every", type=int, default=1, help="take every nth example")
    parser.add_argument("--no-rows", action="store_true", help="use tables.json alone")
    parser.add_argument("--misses", action="store_true", help="print each miss")
    return parser


def read_gold(arguments):
    """Each example with its context and its gold Query, which is None if Query cannot say it."""
    if arguments.data is None:
        raise SystemExit("Give the data folder, or set SKETCHSQL_DATA.")
    spider = arguments.data / "spider"
    contexts = {}
    with Catalog(
        db_dir=None if arguments.no_rows else spider / "database", tables=spider / "tables.json"
    ) as catalog:
        for example in read_examples(spider / f"{arguments.set}.json")[:: arguments.every]:
            if example.db_id not in contexts:
                contexts[example.db_id] = Context(catalog.database(example.db_id))
            context = contexts[example.db_id]
            try:
                yield example, context, read_sql(example.query, context.graph)
            except Unsayable:
                yield example, context, None


def main():
    arguments = parser_for(__doc__).parse_args()
    found, total = Counter(), Counter()
    questions = unread = candidates = wall = cpu = 0
    for example, context, gold in read_gold(arguments):
        linker = context.linker
        wall, cpu = wall - time.perf_counter(), cpu - time.process_time()
        linking = linker.link(example.question, TODAY)
        wall, cpu = wall + time.perf_counter(), cpu + time.process_time()
        questions, candidates = questions + 1, candidates + len(linking.candidates)
        if gold is None:
            unread += 1
            continue
        for role, column, literal in gold_literals(restate_periods(gold, linking)):
            kind = role if role == "limit" else type(literal).__name__.lower()
            is_found = any(points_at(candidate, column, literal) for candidate in linking.candidates)
            total[kind] += 1
            found[kind] += is_found
            if arguments.misses and not is_found:
                print(f"{example.question} | {column and column.name} {literal}")
    for label, kinds in [
        *((kind, [kind]) for kind in total),
        ("all but limits", total.keys() - {"limit"}),
        ("all", total),
    ]:
        hits, count = sum(found[kind] for kind in kinds), sum(total[kind] for kind in kinds)
        print(f"{label:15} {hits:5} of {count:5} {hits / count:7.1%}")
    print(f"{questions} questions, {unread} with a gold query that cannot be read")
    print(
        f"A question: {candidates / questions:.1f} candidates,"
        f" {1000 * wall / questions:.2f} ms ({1000 * cpu / questions:.2f} of CPU)"
    )


if __name__ == "__main__":
    main()
