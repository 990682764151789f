"""Random queries, on real engines, against a plain Python evaluation."""

import random
from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.plain import plain_sql
from sketchsql.query.reading import describe
from sketchsql.query.walk import named_tables, walk
from tests.sketchsql.query import shops
from tests.sketchsql.query.answering import comparable
from tests.sketchsql.query.evaluation import Evaluation
from tests.sketchsql.query.shorthand import compare, lowest, median, select, up

draws = st.integers(0, 2**32).map(lambda seed: shops.Queries(random.Random(seed)))
PARENTS = {"shops": ["regions"], "sales": ["shops", "regions"], "repairs": ["shops", "regions"]}
PARENTS |= {"sale_lines": ["sales", "products", "shops"], "refunds": ["sale_lines", "products", "sales"]}
CHILDREN = {"regions": ["shops", "sales", "repairs", "sale_lines", "products"]}
CHILDREN |= {"shops": ["sales", "repairs", "sale_lines", "products", "refunds"]}
CHILDREN |= {"products": ["sale_lines", "sales", "refunds", "shops", "repairs"]}


@pytest.fixture(scope="session")
def python(sqlite_shops):
    return Evaluation(sqlite_shops.database, sqlite_shops.graph)


def bag(rows):
    return Counter(tuple(map(comparable, row)) for row in rows)


@given(draws)
def test_a_listing_has_each_matching_row_once(random_shops, python, draw):
    subject = draw.pick(*shops.TABLES)
    items = (draw.key(subject), draw.measure(draw.pick(subject, *PARENTS.get(subject, ()))))
    where = draw.condition((subject, *draw.some(lambda: draw.pick(*shops.TABLES), 2)))
    tables = (draw.pick(*shops.TABLES),) if draw.chance(0.2) else ()
    query = q.Select(items, where, tables=tables)

    once = {id(each[subject]): each for each in python.matching(subject, query, where, tables)}
    assert random_shops.bag(query) == bag(
        [python.value(item, each) for item in items] for each in once.values()
    )


@given(draws)
def test_the_extreme_keeps_its_ties_and_is_never_missing(random_shops, python, draw):
    subject = draw.pick(*shops.TABLES)
    key = q.SortKey(draw.measure(draw.pick(subject, subject, *PARENTS.get(subject, ()))), draw.chance(0.5))
    per = draw.key(subject) if draw.chance(0.4) else None
    where = draw.condition((subject, draw.pick(subject, *shops.TABLES))) if draw.chance(0.5) else None
    query = q.Select((draw.text(subject),), where, order_by=(key,), limit=q.Limit(1, per))

    groups = defaultdict(list)
    for each in {id(each[subject]): each for each in python.matching(subject, query, where)}.values():
        if (value := python.value(key.expression, each)) is not None:
            groups[per and python.value(per, each)].append((value, python.value(query.items[0], each)))
    best = max if key.descending else min
    expected = [
        [shown] for rows in groups.values() for value, shown in rows if value == best(v for v, _ in rows)
    ]
    assert random_shops.bag(query) == bag(expected)


@given(draws)
def test_a_total_takes_each_row_once(random_shops, python, draw):
    items = draw.some(lambda: draw.aggregate(draw.pick(*shops.TABLES), shops.TABLES), 3)
    where = draw.condition(shops.TABLES) if len(items) == 1 else None
    assert random_shops.bag(q.Select(items, where)) == bag([[python.total(item, where) for item in items]])


@given(draws)
def test_figures_per_group_take_each_row_once(random_shops, python, draw):
    subject = draw.pick(*CHILDREN)
    per_thing = draw.chance(0.6)
    key = q.Column(subject, f"{subject[:-1]}_id") if per_thing else draw.number(subject)
    figures = draw.some(lambda: draw.aggregate(draw.pick(subject, *CHILDREN[subject]), CHILDREN[subject]), 3)
    asked = shops.TABLES if len(figures) == 1 else (subject, *PARENTS.get(subject, ()))
    where = draw.condition(asked, mixed=False) if draw.chance(0.6) else None
    query = q.Select((key, *figures), where, group_by=(key,))

    groups = defaultdict(list)
    for each in python.matching(subject, query, where):
        groups[python.value(key, each)].append(each)
    measured = [named_tables(figure.argument)[0] for figure in figures]
    needed = [
        name for name, rows in groups.items() if any(each[table] for each in rows for table in measured)
    ]
    if per_thing and any(figure.function == "count" for figure in figures) and measured != [subject]:
        tree = random_shops.graph.join_tree((subject, *named_tables(query)))
        counted = {tree.path(subject, table)[0] for table in measured if table != subject}
        on_things = all_of(
            p for p in parts(where) if counted.isdisjoint(tree.path(subject, named_tables(p)[0]))
        )
        needed = [python.value(key, each) for each in python.matching(subject, key, on_things)]

    def row(name):
        return [name, *(python.aggregate(figure, groups.get(name, [])) for figure in figures)]

    found = random_shops.bag(query)
    assert bag(map(row, set(needed))) <= found <= bag(map(row, {*needed, *groups}))


@given(draws)
def test_any_well_typed_tree_gives_the_same_rows_on_every_engine(random_shops, sqlite_shops, draw):
    query = draw.wild()
    found = random_shops.bag(query)
    blocks = (node for node in walk(query) if isinstance(node, q.Select))
    if not any(block.limit and block.limit.count == 1 and not block.order_by for block in blocks):
        assert found == sqlite_shops.bag(query)


@pytest.mark.parametrize(
    "other",
    [
        q.Related("repairs", "sale_lines"),
        q.Not(q.Related("repairs", "regions")),
        q.TextMatch(q.Column("regions", "name"), q.Position.ENDS, q.Text("h")),
    ],
)
def test_groups_are_chosen_by_a_figure_or_by_a_test_of_their_rows(random_shops, sqlite_shops, other):
    having = q.Or((compare(lowest("regions.area"), ">", 2), other))
    query = select("shops", per=["shops.shop_id"], having=having, order=[up("shops.shop_id")], limit=100)
    assert random_shops.bag(query) == sqlite_shops.bag(query) != Counter()


def test_distinct_comes_after_the_choice_of_groups(random_shops, sqlite_shops):
    having = q.Or(
        (
            compare(median("refunds.loss"), "<", 2),
            q.Related(
                "shops", "regions", q.Not(q.Between(q.Column("regions", "area"), q.Number(2), q.Number(3)))
            ),
        )
    )
    groups = select(
        "sale_lines.quantity", median("sale_lines.quantity"), per=["products.name"], having=having
    )
    assert random_shops.bag(replace(groups, distinct=True)) == Counter(set(sqlite_shops.rows(groups)))


@pytest.mark.parametrize("start", range(0, 300, 100))
def test_any_well_typed_tree_has_plain_sql_that_runs_and_a_reading(sqlite_shops, start):
    for seed in range(start, start + 100):
        query = shops.Queries(random.Random(seed)).wild()
        assert sqlite_shops.database.run(plain_sql(query, sqlite_shops.graph)).columns
        assert "(table=" not in describe(query, sqlite_shops.graph.schema)
