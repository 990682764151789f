"""How fast SQL is written from Spider's queries, whether it runs, and how often safe SQL changes the rows.

Usage: python benchmarks/writing.py [DATA_FOLDER] [--split dev] [--every N] [--show]
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import time
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from sketchsql.data.catalog import Catalog
from sketchsql.data.errors import SketchSQLError
from sketchsql.data.examples import read_examples
from sketchsql.join import KeyGraph, complete_schema
from sketchsql.query.plain import plain_sql
from sketchsql.query.reader import Unsayable, read_sql
from sketchsql.query.safe import safe_sql


def timed(write: Callable[[], str], milliseconds: list[float]) -> str:
    write()  # join trees and quoting are remembered, as they are in a session
    start = time.process_time()
    sql = write()
    milliseconds.append(1000 * (time.process_time() - start))
    return sql


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("SKETCHSQL_DATA"))
    parser.add_argument("--split", default="dev")
    parser.add_argument("--every", type=int, default=1, help="take every Nth example")
    parser.add_argument("--show", action="store_true", help="print each query that fails or changes")
    options = parser.parse_args()
    if not options.data:
        parser.error("name the data folder, or set SKETCHSQL_DATA")
    spider = options.data / "spider"
    outcomes: Counter[str] = Counter()
    times: dict[str, list[float]] = {"plain": [], "safe": []}

    with Catalog(db_dir=spider / "database", tables=spider / "tables.json") as catalog:
        graph_of = cache(lambda db_id: KeyGraph(complete_schema(catalog.database(db_id))))
        for example in read_examples(spider / f"{options.split}.json")[:: options.every]:
            database, graph = catalog.database(example.db_id), graph_of(example.db_id)
            try:
                query = read_sql(example.query or "", graph)
            except Unsayable:
                outcomes["unread"] += 1
                continue
            plain = timed(partial(plain_sql, query, graph), times["plain"])
            safe = timed(partial(safe_sql, query, graph, "sqlite"), times["safe"])
            try:
                before, after = (database.run(sql).rows for sql in (plain, safe))
                outcome = "same rows" if Counter(before) == Counter(after) else "other rows"
                detail = f"{len(before)} {before[:2]} -> {len(after)} {after[:2]}"
            except SketchSQLError as error:
                outcome, detail = "failed", str(error)
            outcomes[outcome] += 1
            if options.show and outcome != "same rows":
                print(outcome, example.question, plain, safe, detail, sep="\n    ")

    speed = {
        f"{kind}_cpu_ms": {
            "mean": round(statistics.mean(each), 2),
            "median": round(statistics.median(each), 2),
        }
        for kind, each in times.items()
    }
    print(json.dumps({**outcomes, **speed}))


if __name__ == "__main__":
    main()
