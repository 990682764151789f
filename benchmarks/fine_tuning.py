"""What `train --from default` gains on a database that the model has never seen, and what it costs elsewhere.

    python benchmarks/fine_tuning.py --out DIR [--business NAME]

The database is a held-out business. Of its freely written, model-labelled pairs, 30 stand for the user's
own and the rest are scored, together with synthesized pairs in wordings that training never uses.
"""

import time
from pathlib import Path
from random import Random

import click
from held_out import is_right

import sketchsql
from sketchsql.context import Context
from sketchsql.data.catalog import Catalog
from sketchsql.data.database import Database
from sketchsql.data.examples import Example, read_examples, write_examples
from sketchsql.inference.folder import ModelFolder
from sketchsql.inference.model import load_model
from sketchsql.query.plain import plain_sql
from sketchsql.synthesis import synthesize
from sketchsql.synthesis.blueprints import blueprints
from sketchsql.synthesis.sample_rows import TODAY
from sketchsql.synthesis.schemas import build_business, unaided
from sketchsql.synthesis.written import written_queries
from sketchsql.training.lessons import Teacher
from sketchsql.training.presets import preset
from sketchsql.training.run import train
from sketchsql.training.scoring import dev_scores

OWN_PAIRS = 30


class OneDatabase(Catalog):
    def __init__(self, database: Database) -> None:
        super().__init__("demo")
        self._only = database

    def database(self, db_id: str | None = None) -> Database:
        return self._only


@click.command(help=__doc__)
@click.argument("data", envvar="SKETCHSQL_DATA", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path))
@click.option("--business", "name", default="laundry")
def main(data: Path, out: Path, name: str) -> None:
    business = build_business(next(b for b in blueprints(held_out=True) if b.name == name), 0)
    context = unaided(business.database, business.hints)
    written = list(written_queries(business, context.graph, 0))
    Random(0).shuffle(written)
    reworded = synthesize(Context(business.database, business.hints), 100, 1, TODAY, held_out=True)
    tests = {"written": written[OWN_PAIRS:], "reworded": [(pair.question, pair.query) for pair in reworded]}
    made_up = [(pair.question, pair.query) for pair in synthesize(context, OWN_PAIRS, 2, TODAY)]
    spider = Catalog(db_dir=data / "spider/database", tables=data / "spider/tables.json")
    dev = read_examples(data / "spider/dev.json")[::4]
    out.mkdir(parents=True, exist_ok=True)
    for stage, pairs in {"before": None, "synthesized": made_up, "own": written[:OWN_PAIRS]}.items():
        folder, started = out / stage if pairs else "default", time.monotonic()
        if pairs:
            examples = (
                Example(question, None, query and plain_sql(query, context.graph), TODAY, None, bool(query))
                for question, query in pairs
            )
            write_examples(file := out / f"{stage}.jsonl", examples)
            settings = preset("fine-tune", ModelFolder("default").settings)
            train([file], OneDatabase(context.database), folder, settings, start_from="default")
        minutes, model = (time.monotonic() - started) / 60, load_model(folder)
        connection = sketchsql.connect(context.database, model=model, today=TODAY)
        right = {
            kind: f"{sum(is_right(connection, *case)[0] for case in part)}/{len(part)}"
            for kind, part in tests.items()
        }
        elsewhere = dev_scores(model, dev, Teacher(spider, None, [], use_labels=False))
        click.echo(f"{stage:12} {minutes:.1f} min  {right}  a quarter of Spider dev: {elsewhere}")


if __name__ == "__main__":
    main()
