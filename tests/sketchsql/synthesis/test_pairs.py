import re
from datetime import date
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchsql.context import Context
from sketchsql.data.errors import QueryFailed
from sketchsql.data.hints import Definition, Hints
from sketchsql.data.source import open_script, open_source
from sketchsql.data.sources.schema_only import SchemaOnly
from sketchsql.linking.gold import gold_literals, points_at
from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql
from sketchsql.query.safe import safe_sql
from sketchsql.query.walk import named_tables, walk
from sketchsql.synthesis import synthesize
from sketchsql.synthesis.pairs import CONSTRUCTS

TODAY = date(2026, 6, 15)
SHOP = """
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT, is_active BOOLEAN, joined_on DATE);
    CREATE TABLE stores (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
    CREATE TABLE orders (
        id INTEGER PRIMARY KEY, customer_id INT REFERENCES customers, store_id INT REFERENCES stores,
        placed_at DATETIME, shipped_on DATE, status TEXT, total REAL, tax REAL, desk INT
    );
    INSERT INTO customers VALUES (1, 'Acme', 'Porto', 1, '2024-01-05'),
        (2, 'Birch', 'Leeds', 0, '2025-03-01');
    INSERT INTO stores VALUES (1, 'Quayside', 'Porto'), (2, 'Hilltop', 'Leeds');
    INSERT INTO orders VALUES
        (1, 1, 1, '2025-02-01 09:30:00', '2025-02-03', 'delivered', 120, 20, 4),
        (2, 2, 2, '2026-05-11 17:00:00', NULL, 'cancelled', 45, 7, 9);
"""


def made(context, count, seed=0, check=False, **options):
    return list(synthesize(context, count, seed, TODAY, check=check, **options))


@pytest.fixture(scope="module")
def shop():
    with open_script("shop", SHOP) as database:
        yield Context(database)


@pytest.fixture(scope="module")
def demo():
    with open_source("demo") as database:
        yield Context(database)


@pytest.fixture(scope="module")
def pairs(shop):
    return made(shop, 5000)


def queries_for(pairs, pattern):
    found = [pair.query for pair in pairs if pair.query and re.search(pattern, pair.question, re.IGNORECASE)]
    assert found
    return found


def test_every_kind_of_question_and_of_node_comes_up(shop, pairs):
    assert {pair.construct for pair in pairs} == {construct.__name__ for construct in CONSTRUCTS}
    rare = made(shop, 60, only="set_operation")
    nodes = [node for pair in pairs + rare if pair.query for node in walk(pair.query)]
    assert {type(node) for node in nodes} == set(get_args(q.Node))
    fields = {getattr(node, name) for node in nodes for name in node.__slots__}
    for choices in (q.Unit, q.Function, q.Comparator, q.Position, q.Operation, q.SetOperator):
        assert set(choices) <= fields


def test_questions_differ_and_a_few_cannot_be_answered(pairs):
    assert len({pair.question for pair in pairs}) > 0.99 * len(pairs)
    assert 0.05 < sum(pair.query is None for pair in pairs) / len(pairs) < 0.12


def test_no_template_notation_is_left_in_a_question(pairs):
    assert [pair.question for pair in pairs if re.search(r"[{}|~]|<\w|\d\*|  |None", pair.question)] == []


def test_the_linker_offers_every_literal(shop, pairs):
    for pair in filter(lambda pair: pair.query, pairs[:1000]):
        candidates = shop.linker.link(pair.question, TODAY).candidates
        for _, column, literal in gold_literals(pair.query):
            assert any(points_at(candidate, column, literal) for candidate in candidates), pair


def test_a_filter_with_no_literal_is_never_left_unsaid(pairs):
    for pair in filter(lambda pair: pair.query, pairs):
        if q.Column("customers", "is_active") in walk(pair.query):
            assert "active" in pair.question.lower()


def test_a_value_in_the_question_is_in_the_query(pairs):
    for value in ("Acme", "Porto", "Quayside", "cancelled"):
        assert all(q.Text(value) in walk(query) for query in queries_for(pairs, rf"\b{value}\b"))


def test_revenue_always_means_the_same_sum(pairs):
    for query in queries_for(pairs, r"\brevenue\b"):
        assert any(
            (node.function, node.argument) == (q.Function.SUM, q.Column("orders", "total"))
            for node in walk(query)
            if isinstance(node, q.Aggregate)
        )


def test_a_number_that_may_be_a_code_is_never_added_up(pairs):
    aggregates = [
        node for query in queries_for(pairs, "desk") for node in walk(query) if isinstance(node, q.Aggregate)
    ]
    assert {a.function for a in aggregates if a.argument == q.Column("orders", "desk")} >= {q.Function.AVG}
    assert q.Aggregate(q.Function.SUM, q.Column("orders", "desk")) not in aggregates


def test_things_are_shown_by_name_and_grouped_by_key(pairs):
    rankings = [pair for pair in pairs if pair.construct == "top_groups"]
    for query in queries_for(rankings, r"(top|best|biggest) .*customers.* by .*(spend|revenue|sales)"):
        total = q.Aggregate(q.Function.SUM, q.Column("orders", "total"))
        assert query.items == (q.Column("customers", "name"), total)
        assert query.group_by == (q.Column("customers", "id"),)
        assert query.order_by == (q.SortKey(total, descending=True),)


def test_a_time_series_has_no_order(pairs):
    assert {pair.query.order_by for pair in pairs if pair.construct == "series"} == {()}


@settings(max_examples=8)
@given(seed=st.integers())
def test_unchecked_queries_run_and_list_no_needless_table(demo, seed):
    for pair in filter(lambda pair: pair.query, made(demo, 25, seed)):
        demo.database.run(safe_sql(pair.query, demo.graph, "sqlite"), max_rows=1)
        for block in (node for node in walk(pair.query) if isinstance(node, q.Select) and node.tables):
            others = [table for table in named_tables(block) if table not in block.tables]
            assert set(block.tables).isdisjoint(demo.graph.join_tree(others).tables)


def test_the_seed_decides_the_pairs(shop, pairs):
    assert made(shop, 50) == pairs[:50]
    assert made(shop, 50, seed=1) != pairs[:50]


def test_held_out_wordings_stay_out_of_ordinary_pairs(shop, pairs):
    held_out = "in excess of|bring up|takings"
    assert queries_for(made(shop, 200, held_out=True), held_out)
    assert not any(re.search(held_out, pair.question) for pair in pairs)


def test_a_query_that_fails_is_dropped(shop, pairs, monkeypatch):
    run = shop.database.run

    def without_averages(sql, **options):
        if "AVG(" in sql:
            raise QueryFailed("no averages here")
        return run(sql, **options)

    def averages(some):
        return [pair for pair in some if pair.query and "AVG(" in plain_sql(pair.query, shop.graph)]

    monkeypatch.setattr(shop.database, "run", without_averages)
    checked = made(shop, 100, check=True)
    assert averages(pairs[:100])
    assert (len(checked), averages(checked)) == (100, [])


def test_a_schema_with_no_rows_gets_made_up_values(shop):
    some = made(Context(SchemaOnly(shop.database.schema)), 150, check=True)
    texts = {
        node.value for pair in some if pair.query for node in walk(pair.query) if isinstance(node, q.Text)
    }
    assert len(some) == 150
    assert texts - {"Acme", "Birch", "Porto", "Leeds", "Quayside", "Hilltop", "delivered", "cancelled"}


def test_named_measures_and_filters_are_labelled_by_name(shop):
    hints = Hints(
        measures=(Definition("orders", "tax rate", "sum(orders.tax) / sum(orders.total)"),),
        filters=(Definition("orders", "hefty", "orders.total > 100"),),
    )
    context = Context(shop.database, hints)
    some = made(context, 500)
    assert all(q.Column("orders", "tax rate") in walk(query) for query in queries_for(some, "tax rate"))
    assert all(q.Column("orders", "hefty") in walk(query) for query in queries_for(some, "hefty"))
    for query in queries_for(some, "tax rate"):
        assert shop.database.run(plain_sql(query, context.graph)).columns


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE t (x)",
        """CREATE TABLE "select" ("from" TEXT, "1" INT, "?" REAL);
        INSERT INTO "select" VALUES ('', -1, 9e999)""",
        """CREATE TABLE 顧客 (名前 TEXT, status TEXT, picture BLOB);
        INSERT INTO 顧客 VALUES ('あ', ' ', x'00')""",
    ],
)
def test_odd_tables_get_questions_too(script):
    with open_script("odd", script) as database:
        assert any(pair.query for pair in made(Context(database), 60, check=True))
