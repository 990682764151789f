import pytest

from sketchsql.data.errors import InputError
from sketchsql.data.schema import ColumnType
from sketchsql.join import KeyGraph

SHOP = """
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, card TEXT,
        referrer_id INT REFERENCES customers);
    CREATE TABLE stores (id INTEGER PRIMARY KEY);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, payee INT, store_id INT, status TEXT, total REAL);
    CREATE TABLE notes (body TEXT);
    INSERT INTO orders VALUES (1, 1, 1, 'shipped', 5), (2, 1, 1, 'pending', 7);
"""


def test_synonyms_reach_tables_columns_and_roles(completed):
    schema = completed(
        SHOP,
        """
        tables.Customers = { synonyms = ["clients"], columns.NAME = "moniker" }
        tables.referrer.synonyms = ["sponsor"]
        tables.orders.values.status.shipped = ["sent"]
        """,
    )
    assert schema.table("customers").synonyms == ("clients",)
    assert schema.table("referrer").synonyms == ("sponsor",)
    assert (
        schema.column("customers", "name").synonyms
        == schema.column("referrer", "name").synonyms
        == ("moniker",)
    )


def test_keys_are_added_and_forbidden(completed, links):
    assert "orders.store_id -> stores.id" in links(completed(SHOP).foreign_keys)
    schema = completed(
        SHOP,
        """
        [tables.orders]
        add_keys = [{ from = "payee", table = "customers" }]
        forbid_keys = ["store_id"]
        [tables.customers]
        forbid_keys = [{ from = "referrer_id", table = "customers", to = "id" }]
        """,
    )
    assert links(schema.foreign_keys) == {"orders.payee -> customers.id"}
    assert schema.find("referrer") is None


def test_forbidding_one_target_leaves_a_key_to_another(completed, links):
    schema = completed(SHOP, 'tables.orders.forbid_keys = [{ from = "store_id", table = "customers" }]')
    assert "orders.store_id -> stores.id" in links(schema.foreign_keys)


def test_a_key_written_from_the_wrong_end_still_goes_to_many(completed):
    schema = completed(SHOP, 'tables.customers.add_keys = [{ from = "id", table = "orders", to = "payee" }]')
    tree = KeyGraph(schema).join_tree(["customers", "orders"])
    assert (tree.repeats("customers"), tree.repeats("orders")) == (True, False)


def test_hidden_things_are_gone_from_roles_too(completed):
    schema = completed(SHOP, 'tables.customers.hide = ["card"]\ntables.stores.hide = true')
    assert not any(column.name == "card" for _, column in schema.columns())
    assert schema.find("stores") is None


def test_measures_and_filters_become_columns(completed):
    schema = completed(
        SHOP,
        """
        tables.orders.measures.revenue = { sql = "sum(total)", synonyms = ["turnover"] }
        tables.customers.filters."active customer" = "id IN (SELECT o.payee FROM orders AS o WHERE total > 0)"
        """,
    )
    revenue = schema.column("orders", "revenue")
    assert (revenue.type, revenue.definition, revenue.synonyms) == (
        ColumnType.NUMBER,
        "sum(total)",
        ("turnover",),
    )
    assert schema.column("customers", "active customer").type is ColumnType.BOOLEAN


@pytest.mark.parametrize(
    ("hints", "message"),
    [
        ('tables.order.synonyms = ["sales"]', 'no table "order". Did you mean "orders"?'),
        ("[tables.stors]", 'Did you mean "stores"?'),
        ('tables.orders.columns.totl = ["spend"]', 'no column "totl". Did you mean "total"?'),
        ('tables.orders.values.status.shiped = ["sent"]', 'in orders.status. Did you mean "shipped"?'),
        ('tables.orders.add_keys = [{ from = "payee", table = "custmers" }]', 'Did you mean "customers"?'),
        ('tables.orders.add_keys = [{ from = "payee", table = "notes" }]', "no primary key"),
        ('tables.orders.add_keys = [{ from = ["payee", "id"], table = "stores" }]', "differ in number"),
        ('tables.orders.add_keys = [{ from = "id", table = "orders" }]', "refer to itself"),
        ('tables.orders.forbid_keys = ["stor_id"]', 'Did you mean "store_id"?'),
        ('tables.orders.measures.revenue = "sum(totl)"', 'Did you mean "total"?'),
        ('tables.orders.measures.revenue = "sum(order.total"', "one SQL expression"),
        ('tables.orders.measures.revenue = "1; DELETE FROM orders"', "one SQL expression"),
        ('tables.orders.measures.Total = "sum(total)"', "already has a column"),
        ('tables.orders = { hide = ["total"], measures.revenue = "sum(total)" }', '"orders.total" is hidden'),
        ('tables.referrer.columns.name = ["sponsor"]', '"referrer" is a role'),
    ],
)
def test_a_hint_that_cannot_apply_is_an_error(completed, hints, message):
    with pytest.raises(InputError, match=r"hints\.toml") as raised:
        completed(SHOP, hints)
    assert message in str(raised.value)
