import json

import pytest

from tests.sketchsql.asking.scripted import SHOP

SCRIPT = {
    "customer names": "SELECT name FROM customers",
    "total of shipped orders": "SELECT sum(total) FROM orders WHERE status = 'shipped'",
    "customers": [("SELECT name FROM customers", 0.4), ("SELECT count(*) FROM customers", 0.35)],
    "notes": "SELECT * FROM notes",
}


@pytest.fixture
def ask(command, shop):
    return lambda *arguments, source=shop, **options: command(
        "ask", source, *arguments, script=SCRIPT, **options
    )


def test_rows_go_to_standard_output_and_the_rest_to_standard_error(ask):
    result = ask("total of shipped orders")
    assert result.stdout.split()[-1] == "0.3"
    assert "SELECT" not in result.stdout
    assert [line.split()[0] for line in result.stderr.splitlines()] == ["Reading:", "SQL:", "(1"]


def test_json_has_the_keys_of_the_contract(ask):
    answer = json.loads(ask("customer names", "--json", "--max-rows", 1).stdout)
    assert answer.keys() >= {"question", "sql", "plain_sql", "status", "confidence", "reading", "notes"}
    assert (answer["columns"], answer["rows"], answer["truncated"]) == (["name"], [["Ada Moss"]], True)


@pytest.mark.parametrize("form", [(), ("--csv",), ("--sql",)])
def test_a_refusal_exits_1_with_no_result(ask, form):
    result = ask("delete all orders", *form, code=1)
    assert result.stdout == ""
    assert result.stderr.startswith("Refused: sketchsql only reads")


def test_an_unsure_answer_says_so_first_and_another_reading_can_be_run(ask):
    output = ask("customers").output
    assert output.index("Unsure") < output.index("Ada Moss") < output.index("2. number of customers")
    assert ask("customers", "--reading", 2, "--csv").stdout.split() == ["customers_count", "3"]


def test_sql_is_printed_alone_in_any_dialect(ask):
    assert ask("customer names", "--sql").stdout == "SELECT name FROM customers\n"
    assert ask("customer names", "--sql", "--dialect", "snowflake").stdout.startswith("SELECT ")


def test_a_table_is_cut_short_and_csv_is_not(ask, make_database):
    many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) SELECT i FROM n"
    source = make_database(f"CREATE TABLE notes AS {many}")
    table = ask("notes", source=source)
    assert table.stdout.split()[-1] == "100"
    assert "cut short" in table.stderr
    assert ask("notes", "--csv", source=source).stdout.split() == ["i", *map(str, range(1, 20001))]


def test_a_huge_cell_is_shortened_in_a_table_and_says_so(ask, make_database):
    source = make_database("CREATE TABLE notes AS SELECT hex(zeroblob(2500)) || 'x' AS body")
    assert "0... (4,001 more characters)" in ask("notes", source=source).stdout


def test_cells_and_names_cannot_act_on_the_terminal(ask, make_database):
    cell = "\x1b]0;x\x07[/bold] :smile:\n\u202e"
    source = make_database(
        f"""CREATE TABLE notes ("[red]\x1b[2J" TEXT); INSERT INTO notes VALUES ('{cell}')"""
    )
    output = ask("notes", source=source).output
    assert r"\x1b]0;x\x07[/bold] :smile:\n\u202e" in output
    assert r"[red]\x1b[2J" in output
    assert r"\x1b[2J" in ask("notes", source="gone\x1b[2J.db", code=2).stderr


def test_piped_questions_each_get_a_line_whatever_happens_to_the_others(ask):
    lines = b"customer names\n\ndrop table orders\ncaf\xe9\n" + b"x" * 2000 + b"\ncustomers\n"
    result = ask("--json", stdin=lines, code=2)
    statuses = [json.loads(line)["status"] for line in result.stdout.splitlines()]
    assert statuses == ["answered", "refused", "refused", "refused", "unsure"]
    assert "line 4: The question holds bytes" in result.stderr


def test_a_schema_alone_prints_its_sql(ask, tmp_path):
    (schema := tmp_path / "shop.sql").write_text(SHOP.partition("INSERT")[0])
    assert ask("customer names", source=schema).stdout == "SELECT name FROM customers\n"
    assert "no rows" in ask("customer names", "--csv", source=schema, code=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("",), "empty"),
        (("customers", "--json", "--csv"), "only one"),
        (("customers", "--csv", "--max-rows", 3), "all the rows"),
        (("customers", "--dialect", "postgress"), "postgres"),
        (("customers", "--today", "31/12/2025"), "--today"),
        (("customers", "--timeout", "nan"), "--timeout"),
        (("customers", "--hints", "gone.toml"), "gone.toml"),
        (("customers", "--reading", 5), "no reading 5"),
    ],
)
def test_bad_input_exits_2(ask, arguments, cause):
    result = ask(*arguments, code=2)
    assert cause in result.stderr
    assert result.stdout == ""
