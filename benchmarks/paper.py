"""The paper preset's query match on Spider dev's flat questions, and on those that its sketch can say.

python benchmarks/paper.py MODEL
"""

import re
from dataclasses import replace
from pathlib import Path

import click

from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import read_examples
from sketchsql.inference.model import load_model
from sketchsql.networks.sketch import SketchHead
from sketchsql.training.lessons import Teacher
from sketchsql.training.scoring import dev_scores


@click.command(help=__doc__)
@click.argument("folder", metavar="MODEL")
@click.argument("data", envvar="SKETCHSQL_DATA", type=click.Path(exists=True, path_type=Path))
def main(folder: str, data: Path) -> None:
    model, spider = load_model(folder), data / "spider"
    with Catalog(db_dir=spider / "database", tables=spider / "tables.json") as catalog:
        teacher = Teacher(catalog, None, [SketchHead(model.settings)], model.use_labels)
        flat = [e for e in read_examples(spider / "dev.json") if e.query.lower().count("select") == 1]
        # The sketch has no DISTINCT, but query match ignores it.
        plain = [replace(e, query=re.sub(r"\bdistinct\b", "", e.query, flags=re.IGNORECASE)) for e in flat]
        sayable = [
            example for example, bare in zip(flat, plain, strict=True) if list(teacher.lessons([bare]))
        ]
        for name, examples in (("flat", flat), ("sayable", sayable)):
            click.echo(f"{name:8}{len(examples):5}  {dev_scores(model, examples, teacher)}")
        click.echo(f"flat but not sayable: {dict(teacher.skipped.most_common())}")


if __name__ == "__main__":
    main()
