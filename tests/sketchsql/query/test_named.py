"""Each case asks as a model would, with the names as columns, and gives the rows that the user expects."""

import tomllib
from datetime import date
from pathlib import Path

import pytest

from sketchsql.data.errors import InputError
from sketchsql.data.hints import Definition, Hints
from sketchsql.data.source import open_source
from sketchsql.join import KeyGraph, complete_schema
from sketchsql.query import tree as q
from sketchsql.query.named import MisusedName, check_definitions, expand
from sketchsql.query.plain import plain_sql
from sketchsql.query.reader import read_sql
from sketchsql.query.safe import safe_sql

FILE = tomllib.loads(Path(__file__).with_name("named.toml").read_text())
TODAY = date(2026, 6, 15)


@pytest.fixture(scope="module")
def shop():
    with open_source("demo") as database:
        yield database


def graph_with(shop, measures=(), filters=()):
    defined = (
        [Definition(*name.split("."), sql) for name, sql in dict(one).items()] for one in (measures, filters)
    )
    hints = Hints(measures=tuple(next(defined)), filters=tuple(next(defined)))
    return KeyGraph(complete_schema(shop, hints))


@pytest.fixture(scope="module")
def graph(shop):
    return graph_with(shop, FILE["measures"], FILE["filters"])


def rows(shop, sql):
    return sorted(
        repr([round(c, 4) + 0.0 if isinstance(c, int | float) else c for c in row])
        for row in shop.run(sql).rows
    )


@pytest.mark.parametrize("case", FILE["case"], ids=lambda case: case["asked"])
def test_gives_the_expected_rows(case, shop, graph):
    expanded = expand(read_sql(case["asked"], graph), graph, TODAY)
    expected = rows(shop, case["means"])
    assert expected not in ([], ["[0.0]"], ["[None]"])
    assert rows(shop, safe_sql(expanded, graph, "sqlite")) == expected
    assert expand(expanded, graph) is expanded


@pytest.mark.parametrize(("asked", "message"), FILE["misused"].items())
def test_says_when_a_name_has_no_meaning_there(asked, message, graph):
    with pytest.raises(MisusedName, match=message):
        expand(read_sql(asked, graph), graph)


def test_a_query_without_names_is_untouched(graph):
    query = q.Select((q.Column("orders", "total"),))
    assert expand(query, graph) is query


@pytest.mark.parametrize(
    "asked",
    [
        "select revenue from order_items",
        "select product_id, revenue from order_items group by 1 order by revenue desc limit 3",
        "select sum(stock_value) from products",
        "select count(*) from products where price > 1 and heavy",
        "select name from products where heavy = 0",
        "select total from orders where status != 'x' and recent and late",
    ],
)
def test_written_sql_is_read_back_to_the_names(asked, graph):
    query = read_sql(asked, graph, today=TODAY)
    assert read_sql(plain_sql(expand(query, graph, TODAY), graph), graph, today=TODAY) == query


def test_good_definitions_pass(graph):
    assert check_definitions(graph) is None


@pytest.mark.parametrize(
    ("measures", "filters", "message"),
    [
        ({"products.odd": "length(name)"}, {}, '"odd".*unsupported function'),
        ({"products.odd": "sum(price) * stock"}, {}, '"odd".*mixes aggregates'),
        ({"products.odd": "price > 1"}, {}, '"odd"'),
        ({"products.odd": "42"}, {}, "names no column"),
        ({"products.a": "b + 1", "products.b": "a * 2"}, {}, "in terms of itself"),
        ({}, {"products.odd": "price * 2"}, '"odd".*unsupported condition'),
        ({}, {"order_items.odd": "sum(quantity) > 1"}, "primary key of one column"),
    ],
)
def test_a_bad_definition_is_named(measures, filters, message, shop):
    with pytest.raises(InputError, match=message):
        check_definitions(graph_with(shop, measures, filters))
