from dataclasses import replace

import pytest

from sketchsql.interfaces.web.charts import chart_for

MONTH = "strftime('%Y-%m', ordered_at)"


@pytest.fixture
def chart(demo):
    connection = demo.desk.connection
    return lambda sql, **changes: chart_for(replace(connection.run(sql), **changes), connection.schema)


@pytest.mark.parametrize(
    ("sql", "kind", "series"),
    [
        ("SELECT status, count(*) FROM orders GROUP BY status", "bar", 1),
        ("SELECT count(*), status FROM orders GROUP BY status", "bar", 1),
        ("SELECT quantity, count(*) FROM order_items GROUP BY quantity", "bar", 1),
        ("SELECT name, price FROM products ORDER BY price DESC LIMIT 5", "bar", 1),
        ("SELECT job_title, avg(salary), max(salary) FROM employees GROUP BY job_title", "bar", 2),
        ("SELECT job_title, avg(salary), count(*) FROM employees GROUP BY job_title", "bar", 1),
        ("SELECT sum(status = 'pending'), sum(status = 'returned') FROM orders", "bar", 1),
        (f"SELECT {MONTH}, sum(total) FROM orders GROUP BY 1", "line", 1),
        (
            f"SELECT status, {MONTH}, count(*) FROM orders WHERE status IN ('delivered', 'returned') "
            "GROUP BY 1, 2",
            "line",
            2,
        ),
    ],
)
def test_shapes_that_suit_a_chart(chart, sql, kind, series):
    found = chart(sql)
    assert (found["kind"], len(found["series"])) == (kind, series)
    assert all(len(one["values"]) == len(found["labels"]) for one in found["series"])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM orders",
        "SELECT min(price), count(*) FROM products",
        "SELECT name FROM categories",
        "SELECT name, category_id FROM categories",
        "SELECT * FROM warehouses",
        "SELECT name, price FROM products WHERE price < 0",
        "SELECT order_id, count(*) FROM order_items GROUP BY order_id",
    ],
)
def test_shapes_that_do_not(chart, sql):
    assert chart(sql) is None


def test_a_result_cut_short_has_none(chart):
    assert chart("SELECT status, count(*) FROM orders GROUP BY status", truncated=True) is None


def test_a_line_runs_in_time_order_and_leaves_room_for_missing_months(chart):
    rows = [("2025-06", 3), (None, 9), ("2024-12", 1), ("2025-01", float("inf"))]
    found = chart(f"SELECT {MONTH}, sum(total) FROM orders GROUP BY 1", rows=rows)
    assert found["labels"] == ["2024-12", "2025-01", "2025-06"]
    assert [position - found["positions"][0] for position in found["positions"]] == [0, 1, 6]
    assert found["series"][0]["values"] == [1, None, 3]


def test_two_keys_that_cross_become_series(chart):
    rows = [("a", "x", 1), ("a", "y", 2), ("b", "y", 3)]
    found = chart("SELECT country, name, count(*) FROM cities GROUP BY country, name", rows=rows)
    assert found["labels"] == ["a", "b"]
    assert found["series"] == [{"name": "x", "values": [1, None]}, {"name": "y", "values": [2, 3]}]
