import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from sketchsql.data.catalog import Catalog
from sketchsql.data.source import open_source
from sketchsql.data.sources.schema_only import SchemaOnly
from sketchsql.join import KeyGraph, complete_schema, from_clause
from sketchsql.join.evidence import Evidence
from sketchsql.join.identity import with_identities
from sketchsql.join.inference import with_inferred_keys

CUSTOMERS = """
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
    INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Cy');
"""


def table(name, columns, rows=""):
    return f"CREATE TABLE {name} ({columns});" + (f"INSERT INTO {name} VALUES {rows};" if rows else "")


def counted(name, columns, cells, count):
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"
    return f"{table(name, columns)} INSERT INTO {name} {numbers} SELECT {cells} FROM n;"


@pytest.fixture
def inferred(completed, links):
    def infer(script):
        schema = completed(script)
        return links(k for k in schema.foreign_keys if k.inferred and not schema.table(k.target).role_of)

    return infer


@pytest.mark.parametrize("rows", ["", "(1), (1), (3)"], ids=["names alone", "with rows"])
@pytest.mark.parametrize(
    "column",
    ["customer_id", "CustomerID", "customerid", "cust_id", "id_customer", "billing_customer_id", "customer"],
)
def test_a_column_named_after_a_table_refers_to_it(inferred, column, rows):
    assert inferred(CUSTOMERS + table("orders", f"{column} INT", rows)) == {
        f"orders.{column} -> customers.id"
    }


CASES = {
    "a few orphans": (
        CUSTOMERS + table("orders", "customer_id INT", "(1), (2), (3), (99)"),
        {"orders.customer_id -> customers.id"},
    ),
    "values that belong elsewhere": (CUSTOMERS + table("orders", "customer_id INT", "(7), (8), (1)"), set()),
    "counts that happen to be small": (
        CUSTOMERS
        + table(
            "days", "new_customers INT, customer_count INT, rating INT", "(1, 2, 1), (2, 3, 2), (3, 1, 3)"
        ),
        set(),
    ),
    "two ids that only look alike": (
        CUSTOMERS + table("pets", "id INTEGER PRIMARY KEY", "(1), (2), (3)"),
        set(),
    ),
    "a name in place of an id": (
        CUSTOMERS + table("orders", "customer TEXT", "('Ada'), ('Cy'), ('Ada')"),
        {"orders.customer -> customers.name"},
    ),
    "a name beside the id": (
        CUSTOMERS + table("orders", "customer_id INT, customer_name TEXT", "(1, 'Ada'), (1, 'Ada')"),
        {"orders.customer_id -> customers.id"},
    ),
    "a target with repeats": (
        table("rates", "rate_id INT, day INT", "(1, 1), (1, 2)") + table("loans", "rate_id INT", "(1), (1)"),
        set(),
    ),
    "one to one": (
        table("people", "person_id INTEGER PRIMARY KEY")
        + table("passports", "person_id INTEGER PRIMARY KEY"),
        {"passports.person_id -> people.person_id"},
    ),
    "a hierarchy": (
        table("employees", "id INTEGER PRIMARY KEY, manager_id INT") + table("accounts", "sales_rep_id INT"),
        {"employees.manager_id -> employees.id", "accounts.sales_rep_id -> employees.id"},
    ),
    "warehouse prefixes": (
        table("dim_customer", "c_custkey INT, c_name TEXT, c_phone TEXT")
        + table("fact_orders", "o_orderkey INT, o_custkey INT, o_total REAL"),
        {"fact_orders.o_custkey -> dim_customer.c_custkey"},
    ),
    "a short name that the owner settles": (
        table("product_types", "id INTEGER PRIMARY KEY")
        + table("payment_types", "id INTEGER PRIMARY KEY")
        + table("products", "type_id INT")
        + table("notes", "type_id INT"),
        {"products.type_id -> product_types.id"},
    ),
    "codes known only by their values": (
        table("airports", "iata TEXT PRIMARY KEY", "('OSL'), ('LHR'), ('JFK'), ('AMS')")
        + table(
            "legs", "origin TEXT, fare TEXT", "('OSL', 'LHR'), ('JFK', 'low'), ('AMS', 'top'), ('AMS', 'top')"
        ),
        {"legs.origin -> airports.iata"},
    ),
    "amounts inside a long run of ids": (
        counted("tickets", "id INTEGER PRIMARY KEY", "10000 + i", 3000)
        + table("wages", "pay INT", "(10100), (10500), (12000)"),
        set(),
    ),
    "a composite key": (
        table("rooms", "building TEXT, room_no INT, PRIMARY KEY (building, room_no)")
        + table("lessons", "room_no INT, building TEXT"),
        {"lessons.building+room_no -> rooms.building+room_no"},
    ),
    "ids within a tenant": (
        table("projects", "tenant INT, id INT, PRIMARY KEY (tenant, id)")
        + table("tasks", "tenant INT, id INT, project_id INT, PRIMARY KEY (tenant, id)"),
        {"tasks.tenant+project_id -> projects.tenant+id"},
    ),
    "two bridges over the same tables": (
        CUSTOMERS
        + table("books", "id INTEGER PRIMARY KEY")
        + table("wishes", "customer_id INT, book_id INT, PRIMARY KEY (customer_id, book_id)")
        + table("loans", "customer_id INT REFERENCES customers, book_id INT REFERENCES books"),
        {"wishes.customer_id -> customers.id", "wishes.book_id -> books.id"},
    ),
    "views": (
        CUSTOMERS
        + "CREATE VIEW early_customers AS SELECT * FROM customers WHERE id < 3;"
        + "CREATE VIEW scores AS SELECT id AS customer_id, 5 AS score FROM customers;",
        {"early_customers.id -> customers.id", "scores.customer_id -> customers.id"},
    ),
    "a natural key beside the id, and a summary of it": (
        table("products", "id INTEGER PRIMARY KEY, sku TEXT", "(1, 'a'), (2, 'b')")
        + table("scans", "sku TEXT", "('a'), ('a')")
        + "CREATE VIEW totals AS SELECT sku, count(*) AS n FROM scans GROUP BY sku;",
        {"scans.sku -> products.sku", "totals.sku -> products.sku"},
    ),
    "a short plural": (
        table("ads", "id INTEGER PRIMARY KEY") + table("clicks", "ad_id INT"),
        {"clicks.ad_id -> ads.id"},
    ),
    "values beyond the target's sample": (
        counted("customers", "id INTEGER PRIMARY KEY", "i", 3000)
        + table("orders", "customer_id INT", "(2500), (2900), (2900)")
        + table("leads", "customer_id INT", "(4000), (5000), (5000)"),
        {"orders.customer_id -> customers.id"},
    ),
    "quotes in the values looked up": (
        counted("tags", "code TEXT PRIMARY KEY", "'it''s ' || i", 3000)
        + table("posts", "tag_code TEXT", "('it''s 999'), ('it''s 999')"),
        {"posts.tag_code -> tags.code"},
    ),
}


@pytest.mark.parametrize(("script", "expected"), CASES.values(), ids=CASES)
def test_inference(inferred, script, expected):
    assert inferred(script) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (table("items", "price INT, item_id INT", "(1, 1), (2, 2)"), ("item_id",)),
        (table("items", "price INT, item_id INT"), ("item_id",)),
        (table("items", "label TEXT, price INT", "('a', 1), ('b', 1)"), ("label",)),
        (table("items", "label TEXT, price INT"), ()),
        (table("items", "id INT, sku TEXT", "(1, 'a'), (1, 'b')"), ("sku",)),
        (table("items", "id INT, price INT", "(1, 1), (NULL, 2)"), ()),
        (CUSTOMERS + table("items", "customer_id INT", "(1), (2)"), ()),
        (counted("items", "id INT", "min(i, 2999)", 3000), ()),
    ],
)
def test_a_table_without_a_primary_key_gets_the_column_that_identifies_it(completed, script, expected):
    items = completed(script).table("items")
    assert (items.primary_key, items.primary_key_inferred) == (expected, bool(expected))


@pytest.mark.parametrize("has_rows", [True, False])
def test_the_demo_gets_its_keys_back(links, has_rows):
    with open_source("demo") as database:
        declared = database.schema
        bare = replace(declared, foreign_keys=())
        evidence = Evidence(database if has_rows else SchemaOnly(bare))
        assert links(with_inferred_keys(bare, evidence).foreign_keys) == links(declared.foreign_keys)


def test_text_is_not_joined_to_a_number_where_the_engine_would_refuse(completed):
    schema = completed(table("shops", "id INTEGER PRIMARY KEY") + table("tills", "shop_id TEXT"))
    assert schema.foreign_keys
    assert not complete_schema(SchemaOnly(replace(schema, foreign_keys=()), "postgres")).foreign_keys


def test_a_folder_of_files_gets_its_keys(tmp_path, links):
    (tmp_path / "Customers.csv").write_text("Customer ID,Name\n1,Ada\n2,Bo\n")
    (tmp_path / "Orders.csv").write_text("Order ID,Customer ID\n10,1\n11,1\n")
    with open_source(tmp_path) as database:
        assert links(complete_schema(database).foreign_keys) == {
            "Orders.Customer ID -> Customers.Customer ID"
        }


def test_a_scan_is_not_repeated_until_the_data_changes(tmp_path, monkeypatch):
    path = tmp_path / "big.db"

    def change(script):
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)

    def key_and_scans():
        with open_source(path) as database:
            run, queries = database.run, []
            monkeypatch.setattr(
                database, "run", lambda sql, **options: queries.append(sql) or run(sql, **options)
            )
            return complete_schema(database).table("items").primary_key, sum("HAVING" in q for q in queries)

    change(counted("items", "id INT", "i", 3000))
    assert key_and_scans() == (("id",), 1)
    assert key_and_scans() == (("id",), 0)
    change("INSERT INTO items SELECT id FROM items")
    assert key_and_scans() == ((), 1)


def test_precision_and_recall_on_spider(public_data):
    def pairs(schema):
        keys = schema.foreign_keys
        return {
            (k.table, k.target, *pair) for k in keys for pair in zip(k.columns, k.target_columns, strict=True)
        }

    right = inferred = declared = 0
    with Catalog(
        db_dir=public_data / "spider/database", tables=public_data / "spider/tables.json"
    ) as catalog:
        for database in map(catalog.database, catalog.db_ids()):
            evidence = Evidence(database)
            bare = with_identities(replace(database.schema, foreign_keys=()), evidence)
            found, wanted = pairs(with_inferred_keys(bare, evidence)), pairs(database.schema)
            right, inferred, declared = (
                right + len(found & wanted),
                inferred + len(found),
                declared + len(wanted),
            )
    assert right / inferred >= 0.90
    assert right / declared >= 0.75


def test_keys_are_inferred_and_joined_on_every_engine(engine, links):
    database = engine.open(
        """
        CREATE TABLE "Group" ("Group Code" VARCHAR(9), "size" INT);
        CREATE TABLE "order" (id INT, "Group Code" VARCHAR(9), parent_id INT);
        INSERT INTO "order" VALUES (1, 'g''1499', NULL), (2, 'g''1499', 1), (3, 'g''7', 1);
        INSERT INTO "Group" VALUES """
        + ", ".join(f"('g''{n}', {n})" for n in range(1500)),
        read="sqlite",
    )
    schema = complete_schema(database)
    tree = KeyGraph(schema).join_tree(["Group", "order", "parent"])
    assert links(tree.keys) == {"order.Group Code -> Group.Group Code", "order.parent_id -> parent.id"}
    assert database.run(f"SELECT count(*) {from_clause(tree, schema, database.dialect)}").rows == [(2,)]
