"""How well gold SQL survives the trip through SemQL, as published and with our productions.

    python benchmarks/semql_ceiling.py [DATA] [--set train] [--every N] [--misses]

The trip is gold SQL -> Query -> tree -> actions under the masks -> tree -> Query -> plain SQL. An example
that cannot be said counts as wrong. Values are the gold's own, although the published grammar has none;
the last row takes them from the linker's candidates, as a model must.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import click

from sketchsql.context import Context
from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import read_examples
from sketchsql.eval import Prediction, evaluate
from sketchsql.heads.grammar import HeadCannotSay, trace
from sketchsql.heads.scene import Scene
from sketchsql.heads.semql.derivation import SemQLGrammar
from sketchsql.heads.semql.from_query import Wording
from sketchsql.heads.semql.grouping import inferred_groups
from sketchsql.heads.semql.productions import Tree
from sketchsql.heads.semql.to_query import Meaning
from sketchsql.linking.gold import restate_periods
from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql
from sketchsql.query.reader import Unsayable, read_sql
from sketchsql.query.walk import transform
from sketchsql.training.lessons import TODAY

SETS = {"dev": "spider/dev.json", "train": "spider/train_spider.json"}
GRAMMAR = SemQLGrammar()


def nearest_published(node: q.Node, context: Context) -> q.Node:
    """Drops what the published grammar has no words for, as IRNet's own conversion does."""
    match node:
        case q.Select():
            block = replace(node, order_by=node.order_by[:1], distinct=False, tables=())
            return replace(block, group_by=inferred_groups(block, context.schema))
        case q.Aggregate():
            return replace(node, distinct=False)
        case q.TextMatch():
            return replace(node, position=q.Position.CONTAINS)
        case q.Related(owner, table, where) if owner != table:
            step = context.graph.join_tree([owner, table]).path(owner, table)[0]
            key = step.key
            ends = q.Column(key.table, key.columns[0]), q.Column(key.target, key.target_columns[0])
            outer, inner = ends if step.follows_key else reversed(ends)
            return q.InQuery(outer, q.Select((inner,), where))
    return node


def nodes(tree: Tree) -> Iterator[Tree]:
    yield tree
    for child in tree.subtrees:
        yield from nodes(child)


def through_published(query: q.Query, scene: Scene) -> q.Query:
    context = scene.context
    tree = Wording(context.schema).tree(transform(query, lambda node: nearest_published(node, context)))
    for production in (node.production for node in nodes(tree)):
        if not production.published and production.word != "end":
            raise HeadCannotSay(f"needs {production.symbol} -> {production.name}")
    return Meaning(context.schema).query(tree)


def through_ours(query: q.Query, scene: Scene) -> q.Query:
    trace(GRAMMAR, query, scene)  # raises if the masks forbid it
    schema = scene.context.schema
    return Meaning(schema).query(Wording(schema).tree(query))


def with_linked_values(query: q.Query, scene: Scene) -> q.Query:
    return trace(GRAMMAR, restate_periods(query, scene.linking), scene)[1]


TRIPS: dict[str, Callable[[q.Query, Scene], q.Query]] = {
    "Query itself": lambda query, _: query,
    "published SemQL": through_published,
    "our SemQL": through_ours,
    "our SemQL, linked values": with_linked_values,
}


@click.command(help=__doc__)
@click.argument(
    "data", envvar="SKETCHSQL_DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--set", "name", default="dev", type=click.Choice(list(SETS)))
@click.option("--every", default=1, type=click.IntRange(1), help="Take only every Nth example.")
@click.option("--misses", is_flag=True, help="Count the causes of what cannot be said.")
def main(data: Path, name: str, every: int, misses: bool) -> None:
    examples = read_examples(data / SETS[name])[::every]
    with Catalog(db_dir=data / "spider/database", tables=data / "spider/tables.json") as catalog:
        context_of, read = cache(lambda db_id: Context(catalog.database(db_id))), cache(read_sql)
        scenes = []
        for example in examples:
            context = context_of(example.db_id)
            everything = {table.name: [c.name for c in table.columns] for table in context.schema.tables}
            scenes.append(Scene(context.linker.link(example.question, TODAY), context, everything))
        for title, trip in TRIPS.items():
            predictions, causes = [], Counter[str]()
            for example, scene in zip(examples, scenes, strict=True):
                graph = scene.context.graph
                try:
                    query = trip(read(example.query or "", graph, today=TODAY), scene)
                except (Unsayable, HeadCannotSay) as error:
                    causes[str(getattr(error, "cause", error))] += 1
                    predictions.append(Prediction(""))
                else:
                    predictions.append(Prediction(plain_sql(query, graph)))
            report = evaluate(examples, predictions, catalog)
            click.echo(
                f"{title}: says {len(examples) - causes.total()} of {len(examples)}, "
                f"exact match {report.exact_match:.1f}, execution {report.execution:.1f}"
            )
            for cause, times in causes.most_common() if misses else ():
                click.echo(f"  {times:5}  {cause}")


if __name__ == "__main__":
    main()
