from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.context import Context
from sketchsql.data.source import open_script
from sketchsql.linking.narrow import narrow
from sketchsql.query import tree as q

QUESTIONS = [
    "total amount of cancelled orders by customer country",
    "names of products rated above 4",
    "what did Priya Raman do",
    "status of the orders of customers in Paris",
]


def other_tables(count, chain):
    """Tables with the shop's commonest names and values, each joined to the one before in its chain."""
    return "".join(
        f"""CREATE TABLE log_{n} (
            id INTEGER PRIMARY KEY, name TEXT, status TEXT, amount REAL, city TEXT, country TEXT,
            gauge_{n} REAL, parent INTEGER {f"REFERENCES log_{n - 1}" if n % chain else ""});
        INSERT INTO log_{n} VALUES (1, 'entry x{n}', 'cancelled', 4, 'Paris', 'France', 1.5, 1);"""
        for n in range(count)
    )


@pytest.fixture(scope="module", params=[5, 100], ids=["many parts", "one large part"])
def wide(request, shop_script):
    return Context(open_script("wide", other_tables(100, request.param) + shop_script))


def test_everything_is_kept_if_it_fits(shop, link):
    kept = narrow(link("anything"), shop.graph, 100)
    assert kept == {
        table.name: tuple(column.name for column in table.columns) for table in shop.schema.tables
    }


def test_linked_columns_and_the_path_between_them_are_kept(shop, link):
    kept = narrow(link("average rating by zip code"), shop.graph, 8)
    assert "rating" in kept["products"] and "zip_code" in kept["customers"] and "orders" in kept


def test_a_period_keeps_the_date(shop, link):
    assert "ship_date" in narrow(link("orders last month"), shop.graph, 5)["orders"]


@given(question=st.sampled_from([*QUESTIONS, "", "nothing known"]), budget=st.integers(1, 60))
def test_the_budget_and_schema_order_hold(wide, today, question, budget):
    kept = narrow(wide.linker.link(question, today), wide.graph, budget)
    pairs = [(table, name) for table, names in kept.items() for name in names]
    assert 0 < len(pairs) <= budget
    assert pairs == [(t.name, c.name) for t, c in wide.schema.columns() if (t.name, c.name) in set(pairs)]


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("budget", [15, 60])
def test_unrelated_tables_change_nothing(shop, wide, today, question, budget):
    alone, among = shop.linker.link(question, today), wide.linker.link(question, today)
    assert among == alone
    assert narrow(among, wide.graph, budget) == narrow(alone, shop.graph, budget)


def test_the_other_tables_can_be_asked_about_too(wide, today):
    linking = wide.linker.link("gauge_73 of entry x73", today)
    assert "gauge_73" in narrow(linking, wide.graph, 20)["log_73"]
    assert any(q.Column("log_73", "name") in candidate.cells for candidate in linking.candidates)


def test_threads_share_one_linker(shop, shop_script, today):
    context = Context(open_script("wide", other_tables(100, 5) + shop_script))
    with ThreadPoolExecutor(8) as pool:
        linkings = list(pool.map(lambda question: context.linker.link(question, today), QUESTIONS * 8))
    assert linkings == [shop.linker.link(question, today) for question in QUESTIONS] * 8
