import csv
import io
import json
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sketchsql
from sketchsql.asking.cells import json_value, shown_text
from sketchsql.asking.csv_text import csv_chunks
from sketchsql.data.hints import Definition, Hints
from tests.sketchsql.asking.scripted import SHOP, Scripted

NAMES = {"customer names": "SELECT name FROM customers ORDER BY name"}
TORN = {"customers": [("SELECT name FROM customers", 0.4), ("SELECT count(*) FROM customers", 0.35)]}


def test_the_shipped_model_answers_from_three_lines():
    with sketchsql.connect("demo") as demo:
        answer = demo.ask("How many customers are there?")
        assert answer.rows == demo.database.run("SELECT count(*) FROM customers").rows
        assert demo.ask("who won the world cup").status == "refused"


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, sketchsql; print({'numpy', 'sqlglot', 'click'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
    assert all(getattr(sketchsql, name) for name in sketchsql.__all__)
    assert not hasattr(sketchsql, "conect")


def test_a_result_that_is_cut_short_says_so_and_can_be_had_whole(connect):
    shop = connect(NAMES)
    cut = shop.ask("customer names", max_rows=2)
    assert (len(cut.rows), cut.truncated, cut.notes) == (2, True, ("The result was cut short after row 2.",))
    whole = shop.fetch(cut, max_rows=3)
    assert (len(whole.rows), whole.truncated, whole.notes) == (3, False, ())
    with shop.stream(cut) as stream:
        assert list(stream.rows) == whole.rows
    with pytest.raises(sketchsql.InputError, match="cut short after row 2"):
        cut.to_pandas()
    assert cut.to_pandas(partial=True)["name"].tolist() == ["Ada Moss", "Ben Okafor"]


def test_a_translation_has_no_rows_and_runs_in_the_sources_own_dialect(connect):
    shop = connect({"first 2 customers": "SELECT name FROM customers LIMIT 2"})
    translation = shop.translate("first 2 customers", dialect="tsql")
    assert "TOP 2" in translation.sql
    assert translation.to_json()["rows"] is None
    assert len(shop.fetch(translation).rows) == 2


def test_an_unsure_answer_offers_other_readings(connect):
    shop = connect(TORN)
    answer = shop.ask("customers")
    (other,) = answer.alternatives
    assert other.reading == "number of customers"
    assert pickle.loads(pickle.dumps(answer)).to_json() == answer.to_json()
    assert shop.run(other.query).rows == [(3,)]
    assert shop.translate("customers", reading=2).sql == other.sql
    with pytest.raises(sketchsql.InputError, match="no reading 3"):
        shop.translate("customers", reading=3)
    with pytest.warns(UserWarning, match="unsure"):
        answer.to_pandas()


def test_corrected_sql_is_read_and_never_run_as_typed(connect):
    shop = connect()
    assert (
        shop.run("select count(*) from customers -- mine").sql
        == "SELECT COUNT(*) AS customers_count FROM customers"
    )
    with pytest.raises(sketchsql.SketchSQLError, match="not one SELECT"):
        shop.run("DELETE FROM orders")


def test_a_refusal_has_nothing_to_stream_or_convert(connect):
    refusal = (shop := connect()).ask("delete all orders")
    for use in (refusal.to_pandas, lambda: shop.stream(refusal)):
        with pytest.raises(sketchsql.InputError, match="only reads"):
            use()


@pytest.mark.parametrize(
    ("question", "cause"), [(" ", "empty"), ("a " * 600, "limit"), ("caf\udce9", "UTF-8")]
)
def test_a_bad_question_is_an_error(connect, question, cause):
    with pytest.raises(sketchsql.InputError, match=cause):
        connect().ask(question)


def test_today_is_a_date_in_any_form(connect):
    assert (
        connect(today=datetime(2025, 3, 4, 5)).today == connect(today="2025-03-04").today == date(2025, 3, 4)
    )
    with pytest.raises(sketchsql.InputError, match="such as 2025-03-31"):
        connect(today="yesterday")


def test_hints_hide_columns_and_name_measures(connect):
    takings = Definition("orders", "takings", "sum(total) * 2")
    hints = Hints(hidden=frozenset({("customers", "city")}), measures=(takings,))
    shop = connect({"takings": "SELECT sum(total) * 2 FROM orders"}, hints=hints)
    answer = shop.ask("takings")
    assert (answer.status, answer.rows) == ("answered", [(pytest.approx(80.6),)])
    assert "takings" in answer.reading
    assert "city" not in json.dumps(shop.ask("loyal customers").to_json())
    with pytest.raises(sketchsql.InputError, match="open already"):
        connect(source=connect().database, hints=hints)


def test_a_schema_alone_gives_sql_and_no_rows(connect, tmp_path):
    (schema := tmp_path / "shop.sql").write_text(SHOP.partition("INSERT")[0])
    answer = connect(NAMES, source=schema).ask("customer names")
    assert (answer.status, answer.ran, answer.to_json()["rows"]) == ("answered", False, None)
    assert "nothing was run" in answer.notes[-1]


def test_a_query_can_be_cancelled(connect, make_database):
    many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000) SELECT i FROM n"
    shop = connect({"total": "SELECT sum(i) FROM t"}, source=make_database(f"CREATE TABLE t AS {many}"))
    (cancel := threading.Event()).set()
    with pytest.raises(sketchsql.QueryTimeout, match="cancelled"):
        shop.fetch(shop.run("SELECT sum(i) FROM t"), cancel=cancel)


def test_threads_each_get_their_own_answer(connect):
    shop = connect({f"order {n}": f"SELECT order_id FROM orders WHERE order_id = {n}" for n in (1, 2, 3)})
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(shop.ask, [f"order {n}" for n in (1, 2, 3) * 5])
    assert [answer.rows for answer in answers] == [[(n,)] for n in (1, 2, 3) * 5]


def test_a_notebook_shows_text_as_text(answer, make_database):
    source = make_database(
        """CREATE TABLE notes ("<b>" TEXT); INSERT INTO notes VALUES ('<script>x</script>')"""
    )
    page = answer("notes <img src=x>", "SELECT * FROM notes", source=source)._repr_html_()
    assert "<td>&lt;script&gt;x&lt;/script&gt;</td>" in page
    assert not any(tag in page for tag in ("<script", "<img", "<b>"))
    assert page.index("Unsure") < page.index("<table>")


def test_the_models_own_calibration_decides_and_a_damaged_one_is_an_error(shop):
    strict = {"weights": {}, "intercept": 0.0, "answer_from": 0.9, "refuse_below": 0.0}
    with sketchsql.connect(shop, model=Scripted(NAMES, record={"confidence": strict})) as connection:
        answer = connection.ask("customer names")
    assert (answer.status, answer.confidence) == ("unsure", 0.5)
    with pytest.raises(sketchsql.InputError, match="damaged"):
        sketchsql.connect(shop, model=Scripted(record={"confidence": strict | {"weights": {"luck": 1}}}))


@pytest.mark.parametrize(
    ("cell", "as_json", "shown"),
    [
        (None, None, "NULL"),
        (0.1 + 0.2, 0.1 + 0.2, "0.3"),
        (1234567890123.45, 1234567890123.45, "1234567890123.45"),
        (float("inf"), "inf", "inf"),
        (Decimal("12.50"), 12.5, "12.50"),
        (Decimal("12345678901234567.89"), "12345678901234567.89", "12345678901234567.89"),
        (b"\x00\xff", "0x00ff", "0x00ff"),
        (date(2025, 1, 2), "2025-01-02", "2025-01-02"),
        ([Decimal(1), None], [1, None], "[1, null]"),
    ],
)
def test_cells_of_any_engine(cell, as_json, shown):
    assert (json_value(cell), shown_text(cell)) == (as_json, shown)


def read_back(columns, rows):
    return list(csv.reader(io.StringIO("".join(csv_chunks(columns, rows)), newline="")))


def test_csv_defuses_formulas_and_leaves_numbers_alone():
    cells = ("=1+1", " @SUM(A1)", "-2+3", "\tx", -5, "-5.5", Decimal("-1E+2"), None)
    assert read_back(["+a"], [cells]) == [
        ["'+a"],
        ["'=1+1", "' @SUM(A1)", "'-2+3", "'\tx", "-5", "-5.5", "-100", ""],
    ]


@given(st.lists(st.text(st.characters(exclude_characters="\0")), min_size=2, max_size=4))
def test_csv_reads_back_as_the_same_text(cells):
    (_, row) = read_back(["a"], [cells])
    assert all(
        read in (cell, f"'{cell}") and read[:1] not in ("=", "@")
        for read, cell in zip(row, cells, strict=True)
    )
