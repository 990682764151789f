import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.data.errors import InputError
from sketchsql.data.hints import Definition, Hints, read_hints
from sketchsql.data.hints_starter import starter_text
from sketchsql.data.schema import Column, ForeignKey, Schema, Table


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "hints.toml").write_text(text, encoding="utf-8")
        return read_hints(tmp_path / "hints.toml")

    return read_text


def test_every_kind_of_hint_is_read(read):
    hints = read("""
        version = 1
        time_zone = "Europe/Oslo"
        week_start = "Sunday"
        tables.log.hide = true
        [tables."shop.orders"]
        synonyms = ["sales"]
        columns.total = "spend"
        values.status.shipped = ["sent", "gone"]
        hide = ["card"]
        add_keys = [{ from = ["a", "b"], table = "lots", to = ["x", "y"] }]
        forbid_keys = ["code"]
        measures.revenue = "sum(total)"
        filters.big = { sql = "total > 9", synonyms = ["large"] }
    """)
    orders = "shop.orders"
    assert hints == Hints(
        table_synonyms={orders: ("sales",)},
        column_synonyms={(orders, "total"): ("spend",)},
        value_synonyms={(orders, "status"): {"shipped": ("sent", "gone")}},
        added_keys=(ForeignKey(orders, ("a", "b"), "lots", ("x", "y")),),
        forbidden_keys=(ForeignKey(orders, ("code",), "", ()),),
        hidden=frozenset({(orders, "card"), ("log", "*")}),
        measures=(Definition(orders, "revenue", "sum(total)"),),
        filters=(Definition(orders, "big", "total > 9", ("large",)),),
        time_zone="Europe/Oslo",
        week_start=7,
        origin=hints.origin,
    )


def test_an_empty_file_is_no_hints(read):
    hints = read("")
    assert hints == Hints(origin=hints.origin)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n[tables", "not valid TOML"),
        ("version = 2\nnew_setting = 1", "version: format 2 is newer"),
        ('version = "one"', "version: expected 1"),
        ('timezone = "UTC"', 'Did you mean "time_zone"?'),
        ('time_zone = "Europe/Olso"', '"Europe/Oslo"'),
        ('time_zone = "../x"', "no time zone"),
        ('week_start = "sundy"', 'Did you mean "sunday"?'),
        ("tables = 3", "tables: expected names"),
        (
            'tables.orders.hidden = ["card"]',
            'tables.orders: there is no setting "hidden". Did you mean "hide"?',
        ),
        ('tables.orders.synonyms = ["a", 2]', "tables.orders.synonyms, item 2: expected some text"),
        ('tables.orders.values.status = ["sent"]', "tables.orders.values.status: expected names"),
        ('tables.orders.add_keys = [{ from = "a" }]', "table: this is missing"),
        ('tables.orders.add_keys = [{ table = "a" }]', "name the column"),
        ('tables.orders.measures.revenue = { synonyms = ["a"] }', "revenue.sql: this is missing"),
    ],
)
def test_a_faulty_file_names_the_place_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=r"hints\.toml") as raised:
        read(text)
    assert message in str(raised.value)


@given(st.text(st.characters(codec="utf-8"), min_size=1), st.text(st.characters(codec="utf-8"), min_size=1))
def test_a_starter_keeps_any_name_intact(table, column):
    text = starter_text(Schema("test", (Table(table, (Column(column),)),)))
    assert tomllib.loads(text) == {"version": 1, "tables": {table: {}}}
    uncommented = re.sub(r"(?m)^# (?=columns\.)", "", text)
    assert tomllib.loads(uncommented)["tables"] == {table: {"columns": {column: []}}}
