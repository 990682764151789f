import csv
import io
import json
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.data.errors import InputError, QueryTimeout
from sketchsql.data.examples import read_examples
from sketchsql.data.hints import Hints
from sketchsql.data.source import open_source
from sketchsql.interfaces.web import desk, messages
from sketchsql.interfaces.web.pairs import PairFile, default_path
from sketchsql.query.reader import read_sql

UNSURE = "average of products"
REFUSED = "what is the weather on Jupiter"


def error(response, status=400):
    assert response.status_code == status, response.text
    return response.json()["error"]


@pytest.mark.parametrize(
    ("question", "status"),
    [("number of customers in France", "answered"), (UNSURE, "unsure"), (REFUSED, "refused")],
)
def test_ask_gives_what_the_python_api_does_and_openapi_describes(demo, question, status):
    answer = demo.post("ask", question=question).json()
    assert answer == demo.desk.connection.ask(question).to_json()
    assert messages.Answer.model_validate(answer).status == status


def test_translate_runs_nothing(demo):
    answer = demo.post("translate", question="how many orders").json()
    assert "orders" in answer["sql"]
    assert answer["rows"] is None


def test_a_preview_is_the_translation_without_its_other_readings(demo):
    whole = demo.post("translate", question=UNSURE).json()
    assert whole["alternatives"]
    assert demo.post("preview", question=UNSURE).json() == whole | {"alternatives": []}


def test_schema_health_and_openapi(demo):
    schema = messages.Schema.model_validate(demo.http.get("/api/schema").json())
    assert "orders" in [table["name"] for table in schema.tables]
    assert demo.http.get("/api/health").json() == {"status": "ok"}
    paths = demo.http.get("/openapi.json").json()["paths"]
    assert {"/api/ask", "/api/schema", "/api/health"} <= paths.keys()
    assert paths["/api/ask"]["post"]["responses"].keys() == {"200", "4XX", "5XX"}
    assert error(demo.http.get("/docs"), 404) == "Not Found."


def test_clients_at_once_each_get_their_own_answer(demo):
    questions = ["how many orders", "product names", "number of orders by status", UNSURE]
    expected = [demo.desk.connection.ask(question).to_json() for question in questions]
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(lambda question: demo.post("ask", question=question).json(), questions * 16))
    assert answers == expected * 16


def test_rows_are_limited_but_the_csv_has_them_all(serve):
    served = serve(max_rows=5)
    answer = served.post("ask", question="product names").json()
    assert (len(answer["rows"]), answer["truncated"]) == (5, True)
    assert len(served.post("ask", question="product names", max_rows=2).json()["rows"]) == 2
    assert "limit of 5" in error(served.post("ask", question="product names", max_rows=6))
    _, *rows = csv.reader(io.StringIO(served.post("csv", question="product names").text))
    assert sorted(map(tuple, rows)) == sorted(served.desk.connection.ask("product names").rows)
    assert len(rows) > 5


def test_a_csv_that_fails_midway_is_an_error_and_not_a_short_file(demo, monkeypatch):
    def failing(columns, rows):
        yield "name\r\n"
        raise QueryTimeout("Too slow.")

    monkeypatch.setattr(desk, "MAX_CSV_BYTES", 50)
    assert "limit of 50 bytes" in error(demo.post("csv", question="product names"))
    monkeypatch.setattr(desk, "csv_chunks", failing)
    assert error(demo.post("csv", question="product names"), 504) == "Too slow."


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "JSON object"),
        (b"{", "JSON object"),
        (b"[]", "JSON object"),
        (b"\xff", "body"),
        (b"[" * 50_000, "body"),
        (b"{}", '"question": Field required'),
        (b'{"question": 5}', '"question"'),
        (b'{"question": " "}', "empty"),
        (b'{"question": "\\ud800"}', "UTF-8"),
        (b'{"question": "%s"}' % (b"x" * 1001), "limit is 1,000"),
        (b'{"question": "orders", "max_rows": -1}', '"max_rows"'),
        (b'{"question": "orders", "source": "other.db"}', '"source"'),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_body_is_explained(demo, body, message):
    response = demo.http.post("/api/ask", content=body, headers={"Content-Type": "application/json"})
    assert message in error(response)


@given(st.sampled_from(["run", "csv"]), st.text(max_size=40), st.none() | st.text(max_size=40))
def test_no_text_breaks_the_server(demo, path, question, sql):
    assert demo.post(path, question=question, sql=sql and f"SELECT {sql}").status_code in (200, 400)


def test_another_reading_is_chosen_by_its_words(demo):
    (other,) = demo.post("ask", question=UNSURE).json()["alternatives"]
    answer = demo.post("run", question=UNSURE, reading=other["reading"]).json()
    assert answer["sql"] == other["sql"]
    assert tuple(answer["rows"][0]) == demo.desk.connection.database.run(other["sql"]).rows[0]
    assert "Ask it again" in error(demo.post("run", question=UNSURE, reading="something else"))
    assert "not both" in error(demo.post("run", question=UNSURE, reading="x", sql="SELECT 1"))


def test_corrected_sql_is_never_run_as_typed(demo):
    answer = demo.post("run", question="x", sql="select /* as typed */ count(*) from orders").json()
    assert answer["sql"] == demo.post("ask", question="how many orders").json()["sql"]
    assert "as typed" not in answer["sql"]


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM orders",
        "SELECT name FROM products; DROP TABLE products",
        "SELECT sql FROM sqlite_master",
        "SELECT hex(name) FROM products",
        "SELECT total FROM orders JOIN customers ON orders.order_id = customers.city_id",
        "",
    ],
)
@pytest.mark.parametrize("path", ["run", "csv", "pairs"])
def test_sql_that_query_cannot_say_is_refused(demo, path, sql):
    assert "Cannot read this SQL" in error(demo.post(path, question="x", sql=sql))
    assert not demo.desk.pairs.path.exists()


def test_a_hidden_column_is_out_of_reach(serve):
    served = serve(hints=Hints(hidden=frozenset({("customers", "email")})))
    assert "email" not in served.http.get("/api/schema").text
    assert "Cannot read" in error(served.post("run", question="x", sql="SELECT email FROM customers"))
    everything = served.post("csv", question="x", sql="SELECT * FROM customers").text
    assert "first_name" in everything
    assert "@" not in everything


def test_the_draft_for_a_correction_runs_as_it_stands(serve, engine):
    source = engine.create(
        """CREATE TABLE sales (id INTEGER PRIMARY KEY, "sold on" DATE, amount INTEGER);
        INSERT INTO sales VALUES (1, '2025-01-05', 3), (2, '2025-02-07', 4), (3, '2024-02-01', 9)""",
        read="sqlite",
    )
    month = """strftime('%Y-%m', "sold on")"""
    sql = f"""SELECT {month}, sum(amount) FROM sales WHERE "sold on" >= '2025-01-01' GROUP BY {month}"""
    question = "total sales amount by month since 2025"
    served = serve(source, {question: [sql]})
    answer = served.post("view", question=question).json()
    assert answer["rows"] == [["2025-01", 3], ["2025-02", 4]]
    assert served.post("run", question=question, sql=answer["draft"]).json().get("sql") == answer["sql"]


def test_a_schema_alone_gives_sql_and_no_rows(serve, tmp_path):
    (tmp_path / "shop.sql").write_text("CREATE TABLE orders (id INTEGER PRIMARY KEY, total REAL);")
    served = serve(tmp_path / "shop.sql")
    answer = served.post("view", question="how many orders").json()
    assert "orders" in answer["sql"]
    assert (answer["rows"], answer["chart"]) == (None, None)
    assert "no rows" in error(served.post("csv", question="how many orders"))
    assert served.http.get("/api/health").status_code == 200


def test_saved_pairs_are_private_training_examples(serve):
    served = serve()
    connection, path = served.desk.connection, served.desk.pairs.path
    assert served.post("pairs", question="how many orders").json() == {"pairs": 1}
    assert served.post("pairs", question=UNSURE).json() == {"pairs": 2}
    assert served.post("pairs", question=UNSURE, sql="select avg(weight_kg) from products").json() == {
        "pairs": 2
    }
    assert "refused" in error(served.post("pairs", question=REFUSED))
    assert "empty" in error(served.post("pairs", question=" ", sql="select name from products"))
    assert '"path"' in error(served.post("pairs", question=UNSURE, path="elsewhere.jsonl"))
    assert [
        (e.question, read_sql(e.query, connection.context.graph), e.today) for e in read_examples(path)
    ] == [
        ("how many orders", connection.read("SELECT count(*) FROM orders"), date(2026, 6, 15)),
        (UNSURE, connection.read("SELECT avg(weight_kg) FROM products"), date(2026, 6, 15)),
    ]
    assert [stat.S_IMODE(p.stat().st_mode) for p in (path, path.parent)] == [0o600, 0o700]


def test_saving_loses_no_line(tmp_path):
    path = tmp_path / "pairs.jsonl"
    own = '{"question":  "mine\u2028",  "query": "SELECT 1", "comment": "keep"}'
    path.write_text(own)
    pairs = PairFile(path)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: pairs.save(f"line\n{n}", "SELECT 2", date(2026, 1, 1)), range(20)))
    first, *added = path.read_text().rstrip().split("\n")
    assert first == own
    assert {json.loads(line)["question"] for line in added} == {f"line\n{n}" for n in range(20)}


@pytest.mark.parametrize("content", [b"my notes\n", b'[{"question": "x"}]', b"SQLite format 3\0\xff"])
def test_a_file_of_something_else_is_not_taken_for_pairs(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match="file, line 1"):
        PairFile(tmp_path / "file")


def test_each_source_has_its_own_pairs_by_default(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    paths = set()
    for folder in (tmp_path / "a", tmp_path / "b"):
        folder.mkdir()
        (folder / "shop.sql").write_text("CREATE TABLE t (x INTEGER);")
        with open_source(folder / "shop.sql") as database:
            paths.add(default_path(database))
    assert len(paths) == 2
    assert {path.parent for path in paths} == {tmp_path / "sketchsql" / "pairs"}
