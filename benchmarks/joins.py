"""Steiner trees against breadth-first search, on the blocks of Spider's gold queries that join tables.

    python benchmarks/joins.py [DATA] [--declared-keys] [--misses]

As in the paper, a block's terminals are the tables whose columns it names outside ON, and the tree is
scored by its tables against the gold FROM. A second set of rows adds the tables at the ends of the gold
join, which the models here predict, so that only the choice of path is left. "smallest" is how often no
tree over the terminals has fewer tables, found by trying every set. Unjoinable terminals score as they are.
"""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path

import click
import networkx as nx
import sqlglot
from sqlglot import exp

from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import read_examples
from sketchsql.data.schema import Schema
from sketchsql.join import KeyGraph, NoJoinPath, complete_schema
from sketchsql.join.graph import METHODS

SPLITS = {"train_spider.json": "training", "train_others.json": "training", "dev.json": "dev"}


@dataclass(frozen=True)
class Block:
    tables: frozenset[str]
    named: tuple[str, ...]
    ends: tuple[str, ...]


def joining_blocks(sql: str, schema: Schema) -> Iterator[Block]:
    for select in sqlglot.parse_one(sql, read="sqlite").find_all(exp.Select):
        own = [
            node for node in select.find_all(exp.Table, exp.Column, bfs=False) if node.parent_select is select
        ]
        sources = {
            node.alias_or_name.lower(): table
            for node in own
            if isinstance(node, exp.Table) and (table := schema.find(node.name))
        }
        tables = frozenset(table.name for table in sources.values())
        if len(tables) < 2:
            continue
        named, joined = [], []
        for column in (node for node in own if isinstance(node, exp.Column)):
            holders = (table for table in sources.values() if table.find(column.name))
            if table := sources.get(column.table.lower()) if column.table else next(holders, None):
                in_on = isinstance(column.find_ancestor(exp.Join, exp.Select), exp.Join)
                (joined if in_on else named).append(table.name)
        ends = [table.name for table in sources.values() if joined.count(table.name) < 2]
        yield Block(tables, tuple(dict.fromkeys(named)), tuple(dict.fromkeys(named + ends)))


@cache
def fewest_tables(graph: KeyGraph, terminals: frozenset[str]) -> int:
    originals = [table.name for table in graph.schema.tables if not table.role_of]
    network = nx.Graph({name: graph.neighbours(name) for name in originals})
    others = [name for name in originals if name not in terminals]
    return next(
        len(terminals) + size
        for size in range(len(others) + 1)
        if any(
            nx.is_connected(network.subgraph({*terminals, *extra})) for extra in combinations(others, size)
        )
    )


def score(graph: KeyGraph, block: Block, terminals: tuple[str, ...], method: str) -> Counter[str]:
    start = time.process_time()
    try:
        tables, joined = set(graph.join_tree(terminals, method).tables), True
    except NoJoinPath:
        tables, joined = set(terminals), False
    return Counter(
        microseconds=round(1e6 * (time.process_time() - start)),
        blocks=1,
        joined=joined,
        smallest=joined and len(tables) == fewest_tables(graph, frozenset(terminals)),
        same=joined and tables == block.tables,
        right=len(tables & block.tables),
        chosen=len(tables),
        gold=len(block.tables),
    )


def report(totals: dict[tuple[str, str, str], Counter[str]]) -> None:
    headings = ("blocks", "precision", "recall", "F1", "same FROM", "no path", "smallest")
    print(f"{'terminals':14}{'split':10}{'method':9}" + "".join(f"{heading:>11}" for heading in headings))
    for (terminals, split, method), n in sorted(totals.items()):
        shares = (
            n["right"] / n["chosen"],
            n["right"] / n["gold"],
            2 * n["right"] / (n["chosen"] + n["gold"]),
            n["same"] / n["blocks"],
            1 - n["joined"] / n["blocks"],
            n["smallest"] / n["joined"],
        )
        print(f"{terminals:14}{split:10}{method:9}{n['blocks']:11}" + "".join(f"{x:11.2%}" for x in shares))
    everything = sum(totals.values(), Counter())
    print(f"{everything['microseconds'] / everything['blocks']:.0f} microseconds of CPU a tree")


@click.command(help=__doc__)
@click.argument("data", envvar="SKETCHSQL_DATA", type=click.Path(exists=True, path_type=Path))
@click.option("--declared-keys", is_flag=True, help="Infer no keys, as in the paper.")
@click.option(
    "--misses", is_flag=True, help="List the training joins where the Steiner tree takes another path."
)
def main(data: Path, declared_keys: bool, misses: bool) -> None:
    totals: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    missed: Counter[str] = Counter()
    with Catalog(db_dir=data / "spider/database", tables=data / "spider/tables.json") as catalog:

        @cache
        def graph_of(db_id: str) -> KeyGraph:
            database = catalog.database(db_id)
            return KeyGraph(database.schema if declared_keys else complete_schema(database))

        for file, split in SPLITS.items():
            for example in read_examples(data / "spider" / file):
                if "join" not in example.query.lower():
                    continue
                graph = graph_of(example.db_id)
                for block in joining_blocks(example.query, graph.schema):
                    for kind, terminals in (("named", block.named), ("named + ends", block.ends)):
                        for method in METHODS if terminals else ():
                            counts = score(graph, block, terminals, method)
                            totals[kind, split, method].update(counts)
                            totals[kind, "all", method].update(counts)
                            wanted = (kind, split, method) == ("named + ends", "training", "steiner")
                            if wanted and counts["joined"] and not counts["same"]:
                                tree = graph.join_tree(terminals)
                                missed[
                                    f"{example.db_id}: {sorted(tree.tables)}, gold {sorted(block.tables)}"
                                ] += 1
    for text, count in missed.most_common() if misses else ():
        print(count, text)
    report(totals)


if __name__ == "__main__":
    main()
