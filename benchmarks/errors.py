"""Where a model's errors on Spider dev come from: oracle runs, and its misses sorted by their first cause.

    python benchmarks/errors.py [--model DIR] [--every N] [--misses]

An oracle run offers the model only the gold tables, only the gold columns, or only the gold literals.
The model's first choice is scored, without the checks that `predict` uses to choose among candidates.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import read_examples
from sketchsql.eval import Prediction, evaluate
from sketchsql.heads.scene import Scene
from sketchsql.inference.features import CONSTANTS
from sketchsql.inference.model import load_model
from sketchsql.linking.gold import gold_literals, points_at
from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql
from sketchsql.query.walk import walk
from sketchsql.training.lessons import Lesson, Teacher


def as_asked(lesson: Lesson, width: int) -> Scene:
    return Scene.narrowed(lesson.linking, lesson.context, width)


def gold_tables(lesson: Lesson, _: int) -> Scene:
    tables = map(lesson.context.schema.table, lesson.needed)
    return Scene(lesson.linking, lesson.context, {t.name: [c.name for c in t.columns] for t in tables})


def gold_columns(lesson: Lesson, _: int) -> Scene:
    return Scene(lesson.linking, lesson.context, lesson.needed)


def gold_values(lesson: Lesson, width: int) -> Scene:
    wanted, candidates = list(gold_literals(lesson.query)), lesson.linking.candidates
    kept = [
        c for c in candidates[CONSTANTS:] if any(points_at(c, column, gold) for _, column, gold in wanted)
    ]
    linking = replace(lesson.linking, candidates=(*candidates[:CONSTANTS], *kept))
    return Scene.narrowed(linking, lesson.context, width)


ORACLES = (as_asked, gold_tables, gold_columns, gold_values)
CAUSES: dict[str, Callable[[q.Node], object]] = {
    "nesting or set operation": lambda n: (
        isinstance(n, q.Query | q.Related) and getattr(n, "operator", type(n))
    ),
    "wrong table": lambda n: isinstance(n, q.Column | q.Rows) and n.table,
    "wrong column": lambda n: isinstance(n, q.Column) and n,
    "aggregate or grouping": lambda n: n if isinstance(n, q.Aggregate) else getattr(n, "group_by", None),
    "value": lambda n: isinstance(n, q.Literal) and n,
}


def cause(predicted: q.Query, gold: q.Query) -> str:
    for name, aspect in CAUSES.items():
        if set(filter(None, map(aspect, walk(predicted)))) != set(filter(None, map(aspect, walk(gold)))):
            return name
    return "operator, order, clause or join"


@click.command(help=__doc__)
@click.argument("data", envvar="SKETCHSQL_DATA", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "folder", default="default")
@click.option("--every", default=1, help="Take every Nth question.")
@click.option("--misses", is_flag=True)
def main(data: Path, folder: str, every: int, misses: bool) -> None:
    model, spider = load_model(folder), data / "spider"
    with Catalog(db_dir=spider / "database", tables=spider / "tables.json") as catalog:
        teacher = Teacher(catalog, None, [], model.use_labels)
        read = [
            (e, lesson)
            for e in read_examples(spider / "dev.json")[::every]
            for lesson in teacher.lessons([e])
        ]
        examples, lessons = zip(*read, strict=True)
        for oracle in ORACLES:
            scenes = [oracle(lesson, model.settings.max_columns) for lesson in lessons]
            queries = [model.parse_scene(scene).queries[0].query for scene in scenes]
            sqls = [
                plain_sql(query, scene.context.graph) for query, scene in zip(queries, scenes, strict=True)
            ]
            report = evaluate(examples, [Prediction(sql) for sql in sqls], catalog)
            click.echo(
                f"{oracle.__name__:14} exact match {report.exact_match:.1f}  execution {report.execution:.1f}"
            )
            if oracle is not as_asked:
                continue
            causes: Counter[str] = Counter()
            for (example, lesson), query, sql, scored in zip(
                read, queries, sqls, report.examples, strict=True
            ):
                if not scored.execution:
                    causes[found := cause(query, lesson.query)] += 1
                    if misses:
                        click.echo(f"[{found}] {example.question}\n    got  {sql}\n    gold {example.query}")
            click.echo(f"{causes.total()} of {len(read)} give other rows: {dict(causes.most_common())}")


if __name__ == "__main__":
    main()
