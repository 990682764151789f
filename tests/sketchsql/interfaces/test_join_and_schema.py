import json
import re
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from sketchsql.data.source import open_source
from sketchsql.interfaces.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "shop.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("""
            CREATE TABLE customers (id INT, card TEXT);
            CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INT, qty INT);
            CREATE TABLE "\x1b[2Jlog" (line TEXT);
        """)
    return path


@pytest.mark.parametrize("method", ["steiner", "bfs"])
@pytest.mark.parametrize(
    ("tables", "rows_of"),
    [
        (
            ["cities", "categories"],
            "order_items JOIN orders USING (order_id) JOIN customers USING (customer_id) WHERE city_id",
        ),
        (["employees", "manager"], "employees WHERE manager_id"),
        (["origin warehouse", "destination warehouse"], "transfers"),
        (["Products"], "products"),
    ],
)
def test_join_prints_a_clause_that_runs(tables, rows_of, method):
    result = run("join", "demo", *tables, "--method", method)
    with open_source("demo") as demo:
        assert (
            demo.run(f"SELECT count(*) {result.stdout}").rows
            == demo.run(f"SELECT count(*) FROM {rows_of}").rows
        )


def test_join_owns_up_to_an_inferred_key_outside_the_clause(shop):
    result = run("join", shop, "orders", "customers")
    assert result.stdout == 'FROM "orders"\nJOIN "customers" ON "orders"."customer_id" = "customers"."id"\n'
    assert "inferred" in result.stderr


def test_join_refuses_tables_with_no_path(shop, tmp_path):
    (tmp_path / "hints.toml").write_text('tables.orders.forbid_keys = ["customer_id"]')
    result = run("join", shop, "orders", "customers", "--hints", tmp_path / "hints.toml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert '"orders" to "customers"' in result.stderr


def test_schema_shows_what_was_inferred_and_how_names_are_read(shop):
    text = run("schema", shop).stdout
    assert re.search(r"id +number +primary key \(inferred\)", text)
    assert re.search(r"customer_id +number +-> customers\.id \(inferred\)", text)
    assert re.search(r'qty +number +read as "quantity"', text)
    assert "\x1b" not in text and r"\x1b[2Jlog" in text


def test_schema_lists_roles_apart_from_tables():
    assert re.search(
        r"manager +a copy of employees +through employees\.manager_id", run("schema", "demo").stdout
    )
    shown = json.loads(run("schema", "demo", "--json").stdout)
    names = {table["name"] for table in shown["tables"]}
    assert {key["target"] for key in shown["foreign_keys"]} <= names
    assert [role["name"] for role in shown["roles"]] == [
        "manager",
        "origin warehouse",
        "destination warehouse",
    ]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_hidden_column_is_not_shown(shop, tmp_path, options):
    (tmp_path / "hints.toml").write_text('tables.customers.hide = ["card"]')
    assert "card" in run("schema", shop, *options).stdout
    result = run("schema", shop, "--hints", tmp_path / "hints.toml", *options)
    assert "customers" in result.stdout and "card" not in result.stdout


@pytest.mark.parametrize(
    ("hints", "meant"), [('tables.customers.hide = ["crad"]', "card"), ("tables.ordrs.hide = true", "orders")]
)
def test_a_mistyped_hidden_name_is_an_error(shop, tmp_path, hints, meant):
    (tmp_path / "hints.toml").write_text(hints)
    result = run("schema", shop, "--hints", tmp_path / "hints.toml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert f'Did you mean "{meant}"' in result.stderr


def test_a_starter_changes_nothing_until_it_is_edited(shop, tmp_path):
    starter = tmp_path / "hints.toml"
    assert run("schema", shop, "--starter", starter).exit_code == 0
    assert run("schema", shop, "--hints", starter).stdout == run("schema", shop).stdout

    starter.write_text(re.sub(r"(?m)^# (?=forbid_keys|  \{|\])", "", starter.read_text()))
    assert json.loads(run("schema", shop, "--hints", starter, "--json").stdout)["foreign_keys"] == []


def test_a_starter_never_replaces_a_file(shop):
    before = shop.read_bytes()
    result = run("schema", shop, "--starter", shop)
    assert (result.exit_code, shop.read_bytes()) == (2, before)
    assert "already exists" in result.stderr


def test_schema_rejects_a_measure_that_no_question_could_use(shop, tmp_path):
    (tmp_path / "hints.toml").write_text('tables.orders.measures.units = "units + 1"')
    result = run("schema", shop, "--hints", tmp_path / "hints.toml")
    assert result.exit_code == 2
    assert "in terms of itself" in result.stderr
