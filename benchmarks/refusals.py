"""How often questions that have an answer are refused, and how often those that have none are answered.

    python benchmarks/refusals.py DATA [--model DIR] [--every N] [--misses]

The questions are Spider's training set and the package's written pairs, without their businesses' synonyms.
"""

import argparse
import os
from collections import Counter
from pathlib import Path

import sketchsql
from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import read_examples
from sketchsql.inference.model import load_model
from sketchsql.synthesis.schemas import unaided
from sketchsql.synthesis.written import written_pairs


def spider_questions(spider, model, every):
    connections = {}
    with Catalog(db_dir=spider / "database", tables=spider / "tables.json") as catalog:
        for example in read_examples(spider / "train_spider.json")[::every]:
            if example.db_id not in connections:
                connections = {example.db_id: sketchsql.connect(catalog.database(example.db_id), model=model)}
            yield connections[example.db_id], example


def written_questions(held_out, model, every):
    for database, hints, examples in written_pairs(held_out):
        with sketchsql.connect(unaided(database, hints).database, model=model, hints=hints) as connection:
            yield from ((connection, example) for example in examples[::every])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("SKETCHSQL_DATA"))
    parser.add_argument("--model", default="default")
    parser.add_argument("--every", type=int, default=1, help="take every nth of the training questions")
    parser.add_argument("--misses", action="store_true", help="print each miss")
    options = parser.parse_args()
    if options.data is None:
        parser.error("give the data folder, or set SKETCHSQL_DATA")
    model = load_model(options.model)
    for name, questions in (
        ("Spider, training", spider_questions(options.data / "spider", model, options.every)),
        ("written, training", written_questions(False, model, options.every)),
        ("written, held out", written_questions(True, model, 1)),
    ):
        counts = {True: Counter(), False: Counter()}
        for connection, example in questions:
            verdict = connection.hear(example.question, example.today).verdict()
            counts[example.answerable][verdict.status.value] += 1
            if options.misses and verdict.status == ("refused" if example.answerable else "answered"):
                print(f"  {verdict.status}: {example.question}  {' '.join(verdict.notes)[:60]}")
        for answerable, count in counts.items():
            if count:
                statuses = ", ".join(f"{count[status]} {status}" for status in sketchsql.Status)
                print(f"{name}, {count.total()} with {'an' if answerable else 'no'} answer: {statuses}")


if __name__ == "__main__":
    main()
