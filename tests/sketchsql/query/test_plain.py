"""Plain SQL is what Spider's scorer reads, and safe SQL is no longer than it must be."""

import pytest

from sketchsql.data.source import open_script
from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql
from sketchsql.query.reader import read_sql
from tests.sketchsql.query.answering import Answering
from tests.sketchsql.query.shorthand import (
    calculate,
    column,
    compare,
    count,
    down,
    matching,
    period,
    select,
    total,
    up,
    within,
)

SALES, NAME = count("sales"), "shops.name"
JOINED = "shops AS T1 JOIN sales AS T2 ON T1.shop_id = T2.shop_id"
ASH_OR_ELM = q.InList(column(NAME), (q.Text("ash"), q.Text("elm")))
PLAIN = {
    "SELECT * FROM shops WHERE tier != 'it''s'": select("shops", where=compare("shops.tier", "!=", "it's")),
    f"SELECT T1.name FROM {JOINED} GROUP BY T1.shop_id ORDER BY COUNT(*) DESC LIMIT 1": select(
        NAME, per=["shops.shop_id"], order=[down(SALES)], limit=1
    ),
    f"SELECT T1.name FROM {JOINED} GROUP BY T1.name HAVING COUNT(*) > 2": select(
        NAME, having=compare(SALES, ">", 2)
    ),
    f"SELECT * FROM {JOINED}": select("shops", "sales"),
    "SELECT DISTINCT rent FROM shops WHERE name = 'ash' OR name = 'elm'": select(
        "shops.rent", where=ASH_OR_ELM, distinct=True
    ),
    "SELECT rent FROM shops WHERE name != 'ash' AND name != 'elm'": select(
        "shops.rent", where=q.Not(ASH_OR_ELM)
    ),
    "SELECT name FROM shops WHERE name NOT LIKE 'a%'": select(
        NAME, where=q.Not(matching(NAME, "starts with", "a"))
    ),
    "SELECT name FROM shops WHERE name LIKE '%hi!\\%'": select(
        NAME, where=matching(NAME, "contains", "hi!\\")
    ),
    "SELECT name FROM shops WHERE rent IS NOT NULL": select(
        NAME, where=q.Not(q.Missing(column("shops.rent")))
    ),
    "SELECT name FROM shops WHERE opened BETWEEN '2025-01-01' AND '2025-01-31'": select(
        NAME, where=within("shops.opened", "2025-01-01", "2025-01-31")
    ),
    "SELECT name FROM shops WHERE rent > 2025": select(
        NAME, where=compare("shops.rent", ">", period("2025-01-01", "2025-12-31"))
    ),
    "SELECT name FROM shops WHERE shop_id NOT IN (SELECT shop_id FROM sales)": select(
        NAME, where=q.Not(q.Related("shops", "sales"))
    ),
    "SELECT name FROM regions WHERE region_id IN (SELECT T1.region_id FROM "
    + JOINED
    + " WHERE T2.amount < 3)": select(
        "regions.name", where=q.Related("regions", "sales", compare("sales.amount", "<", 3))
    ),
    "SELECT loss FROM refunds WHERE (sale_id, line_no) IN (SELECT sale_id, line_no FROM sale_lines)": select(
        "refunds.loss", where=q.Related("refunds", "sale_lines")
    ),
    f"SELECT T1.name FROM {JOINED} EXCEPT SELECT T3.name FROM shops AS T3 JOIN repairs AS T4 ON "
    "T3.shop_id = T4.shop_id": q.Compound(
        q.SetOperator.EXCEPT, select(NAME, tables=("sales",)), select(NAME, tables=("repairs",))
    ),
    "SELECT COUNT(*) FROM (SELECT tier FROM shops GROUP BY tier)": q.Summary(
        (q.Function.COUNT,), select("shops.tier", per=["shops.tier"])
    ),
    "SELECT rent - (rent - 1), (rent + 1) / 2 FROM shops": select(
        calculate("shops.rent", "-", calculate("shops.rent", "-", 1)),
        calculate(calculate("shops.rent", "+", 1), "/", 2),
        order=[up(2)],
    ),
}
SAFE = {
    "SELECT name FROM shops WHERE name IN ('ash', 'elm')": select(NAME, where=ASH_OR_ELM),
    "SELECT name FROM shops WHERE rent = (SELECT MAX(rent) AS max_rent FROM shops)": select(
        NAME, order=[down("shops.rent")], limit=1
    ),
    "SELECT s.tier, SUM(s2.amount) AS total_amount FROM shops AS s JOIN sales AS s2 ON "
    "s.shop_id = s2.shop_id GROUP BY s.tier": select("shops.tier", total("sales.amount"), per=["shops.tier"]),
    "SELECT SUM(rent) AS total_rent FROM shops WHERE shop_id IN (SELECT shop_id FROM sales)": select(
        total("shops.rent"), tables=("sales",)
    ),
}


@pytest.mark.parametrize("sql", PLAIN)
def test_plain_sql(sqlite_shops, sql):
    assert plain_sql(PLAIN[sql], sqlite_shops.graph) == sql


@pytest.mark.parametrize(("text", "cell"), [("5%", "5% off"), ("a_", "a_b"), ("!_", "hi!_")])
def test_plain_sql_takes_no_character_of_a_text_for_a_wildcard(text, cell):
    cells = {"5% off", "50 off", "a_b", "abb", "hi!_", "hi!!", "hi_"}
    rows = ", ".join(f"('{each}')" for each in cells)
    offers = Answering(open_script("offers", f"CREATE TABLE t (c TEXT); INSERT INTO t VALUES {rows}"))
    test = matching("t.c", "contains", text)
    for where, expected in ((test, {cell}), (q.Not(test), cells - {cell})):
        sql = plain_sql(query := select("t.c", where=where), offers.graph)
        assert {found for (found,) in offers.database.run(sql).rows} == expected
        assert read_sql(sql, offers.graph) == query


@pytest.mark.parametrize("sql", SAFE)
def test_safe_sql_is_as_a_person_would_write_it(sqlite_shops, sql):
    assert sqlite_shops.sql(SAFE[sql]) == sql
