import json
import shutil

import pytest

from sketchsql.asking.batch import Job, translate_all
from sketchsql.data.examples import Example
from sketchsql.query import tree as q
from tests.sketchsql.asking.scripted import Scripted

SCRIPT = {
    "customer names": "SELECT name FROM customers",
    "how many pets": "SELECT count(*) FROM pets",
    "orders last year": "SELECT * FROM orders WHERE order_date BETWEEN '2024-01-01' AND '2024-12-31'",
    "a bug": "crash",
}


@pytest.fixture
def predict(command, shop, tmp_path):
    (tmp_path / "shop").mkdir()
    shutil.copy(shop, tmp_path / "shop" / "shop.sqlite")

    def run(records, *options, script=SCRIPT, code=0):
        questions = tmp_path / "questions.json"
        questions.write_text(json.dumps([{"db_id": "shop"} | record for record in records]))
        return command("predict", questions, "--db-dir", tmp_path, *options, script=script, code=code)

    return run


def test_every_question_gets_its_line_in_order(predict):
    records = [
        {"question": "a bug"},
        {"question": "how many pets", "script": "CREATE TABLE pets (name TEXT)", "db_id": "other"},
        {"question": ""},
        {"question": "delete all orders"},
        {"question": "how many pets", "script": "CREATE NONSENSE"},
        {"question": "x" * 5000},
        {"question": "customer names"},
    ]
    result = predict(records)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["question"] for line in lines] == [record["question"] for record in records]
    assert [place for place, line in enumerate(lines) if line["sql"]] == [1, 6]
    assert all(line["plain_sql"].startswith("SELECT") for line in lines)
    assert lines[3]["plain_sql"] == "SELECT * FROM customers"
    assert "Question 1: sketchsql failed: ZeroDivisionError" in result.stderr
    assert result.stderr.endswith("2 answered, 0 unsure, 5 refused.\n")


def test_an_examples_own_day_beats_the_option(predict):
    records = [{"question": "orders last year", "today": "2025-02-02"}, {"question": "orders last year"}]
    lines = predict(records, "--today", "2030-01-01").stdout.splitlines()
    assert [json.loads(line)["status"] for line in lines] == ["answered", "unsure"]


def test_spider_format_keeps_one_line_a_question(predict):
    name = q.Column("customers", "name")
    script = {"odd": q.Select((name,), q.Comparison(name, q.Comparator.EQ, q.Text("a\n\tb")))}
    result = predict([{"question": "odd"}, {"question": ""}], "--format", "spider", script=script)
    assert result.stdout == "SELECT name FROM customers WHERE name = 'a  b'\nSELECT NULL\n"


def test_an_unknown_database_stops_it_before_any_work(predict, tmp_path, monkeypatch):
    monkeypatch.setattr("sketchsql.asking.batch.Translator.line", lambda *_: pytest.fail("work began"))
    (output := tmp_path / "out.jsonl").write_text("earlier")
    result = predict(
        [{"question": "customer names"}, {"question": "x", "db_id": "shp"}], "-o", output, code=2
    )
    assert "Unknown db_id 'shp'" in result.stderr
    assert output.read_text() == "earlier"


@pytest.mark.parametrize("name", ["questions.json", "shop/shop.sqlite"])
def test_the_output_never_replaces_an_input(predict, tmp_path, name):
    result = predict([{"question": "customer names"}], "-o", tmp_path / name, code=2)
    assert "one of the inputs" in result.stderr


@pytest.mark.parametrize("last", ["customer names", "die in a worker"])
def test_workers_give_the_same_lines_even_if_one_is_killed(shop, last, monkeypatch, request):
    monkeypatch.syspath_prepend(request.config.rootpath)
    job = Job(db=str(shop), model=Scripted(SCRIPT | {"die in a worker": "die in a worker"}))
    questions = ["customer names", "a bug", last, "loyal customers"] * 8
    examples = [Example(question, db_id) for question, db_id in zip(questions, "ab" * 16, strict=True)]
    lines = translate_all(examples, job, workers=2)
    assert [line.question for line in lines] == questions
    assert lines == translate_all(examples, job, workers=1)
