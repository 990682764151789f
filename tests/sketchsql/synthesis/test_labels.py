"""Wordings that imply a column, a direction or a role must be labelled with that one."""

import re
from datetime import date

import pytest

from sketchsql.context import Context
from sketchsql.data.source import open_script
from sketchsql.query import tree as q
from sketchsql.query.walk import walk
from sketchsql.synthesis import synthesize

SCRIPT = """
    CREATE TABLE depots (id INTEGER PRIMARY KEY, nm TEXT);
    CREATE TABLE products (
        id INTEGER PRIMARY KEY, name TEXT, category TEXT, price REAL, cost REAL, weight REAL, capacity_kg REAL
    );
    CREATE TABLE orders (
        id INTEGER PRIMARY KEY, origin_id INT REFERENCES depots, destination_id INT REFERENCES depots,
        placed_on DATE, total REAL
    );
    CREATE TABLE order_lines (
        id INTEGER PRIMARY KEY, order_id INT REFERENCES orders, product_id INT REFERENCES products,
        quantity INT, unit_price REAL
    );
    INSERT INTO depots VALUES (1, 'Quayside'), (2, 'Hilltop');
    INSERT INTO products VALUES (1, 'Kettle', 'Kitchen', 30, 12, 2, 3),
        (2, 'Barrow', 'Garden', 90, 40, 14, 80);
    INSERT INTO orders VALUES (1, 1, 2, '2025-02-01', 60), (2, 2, 1, '2026-05-11', 90);
    INSERT INTO order_lines VALUES (1, 1, 1, 2, 30), (2, 2, 2, 1, 90);
"""


@pytest.fixture(scope="module")
def matching():
    """The nodes of each query whose question matches a pattern, with the match."""
    with open_script("goods", SCRIPT) as database:
        pairs = list(synthesize(Context(database), 3000, 0, date(2026, 6, 15), check=False))

    def find(pattern):
        matches = ((re.search(pattern, pair.question, re.IGNORECASE), pair.query) for pair in pairs)
        found = [(match, list(walk(query))) for match, query in matches if match and query]
        assert found
        return found

    return find


def product(name):
    return q.Column("products", name)


def test_revenue_by_product_sums_the_lines_and_not_the_orders(matching):
    by_category = [nodes for _, nodes in matching(r"\brevenue\b") if product("category") in nodes]
    assert by_category
    for nodes in by_category:
        summed = [n.argument for n in nodes if isinstance(n, q.Aggregate) and n.function is q.Function.SUM]
        assert q.Column("orders", "total") not in summed
        assert any(q.Column("order_lines", "quantity") in walk(argument) for argument in summed)


def test_a_superlative_fixes_the_column_and_the_direction(matching):
    for match, nodes in matching("(heaviest)|lightest"):
        [key] = [node for node in nodes if isinstance(node, q.SortKey)]
        assert product("weight") in walk(key)
        assert key.descending == bool(match[1])


def test_from_and_to_fix_the_roles_in_either_order(matching):
    for pattern in (
        r"\bfrom (?P<origin>Quayside|Hilltop) to (?P<destination>Quayside|Hilltop)",
        r"\bto (?P<destination>Quayside|Hilltop) from (?P<origin>Quayside|Hilltop)",
    ):
        for match, nodes in matching(pattern):
            tests = [n for n in nodes if isinstance(n, q.Comparison) and isinstance(n.right, q.Text)]
            for role, name in match.groupdict().items():
                assert any(role in test.left.table and test.right.value == name.title() for test in tests)


def test_margin_is_price_minus_cost(matching):
    margin = q.Arithmetic(q.Operation.SUBTRACT, product("price"), product("cost"))
    assert all(margin in nodes for _, nodes in matching("margin|markup"))


def test_a_name_that_is_excepted_is_left_out(matching):
    for match, nodes in matching("(?:other than|except|excluding) (Kettle|Barrow)"):
        assert q.Comparison(product("name"), q.Comparator.NE, q.Text(match[1].title())) in nodes
