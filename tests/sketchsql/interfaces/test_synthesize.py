import sqlite3
from contextlib import closing
from datetime import date

import pytest
from click.testing import CliRunner

from sketchsql.context import Context
from sketchsql.data.examples import read_examples
from sketchsql.data.source import open_source
from sketchsql.interfaces.cli import main
from sketchsql.interfaces.web.pairs import PairFile
from sketchsql.query.reader import read_sql


def synthesize(*arguments):
    return CliRunner().invoke(main, ["synthesize", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def people(tmp_path):
    path = tmp_path / "people.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("""
            CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, city TEXT, salary INT);
            INSERT INTO people VALUES (1, 'Ada', 'Porto', 100), (2, 'Ben', 'Leeds', 200);
        """)
    return path


def test_it_writes_examples_that_training_can_read(tmp_path):
    output = tmp_path / "pairs.jsonl"
    result = synthesize("demo", "-n", 120, "-o", output, "--today", "2026-06-15")
    assert (result.exit_code, result.stdout) == (0, "")
    examples = read_examples(output)
    assert len(examples) == 120
    assert {(example.db_id, example.today) for example in examples} == {("demo", date(2026, 6, 15))}
    assert {(example.answerable, example.query is None) for example in examples} == {
        (True, False),
        (False, True),
    }
    with open_source("demo") as database:
        graph = Context(database).graph
        for example in filter(lambda example: example.answerable, examples):
            assert database.run(example.query, max_rows=1).columns
            read_sql(example.query, graph, today=example.today)


def test_the_same_seed_writes_the_same_file(people, tmp_path):
    def written(seed):
        synthesize(people, "-n", 20, "-o", tmp_path / "pairs.jsonl", "--seed", seed)
        return (tmp_path / "pairs.jsonl").read_text()

    assert written(1) == written(1) != written(2)


def test_hidden_columns_stay_out(people, tmp_path):
    hints, output = tmp_path / "hints.toml", tmp_path / "pairs.jsonl"
    synthesize(people, "-n", 60, "-o", output)
    assert "Porto" in output.read_text()
    hints.write_text('[tables.people]\nhide = ["city"]')
    assert synthesize(people, "-n", 60, "-o", output, "--hints", hints).exit_code == 0
    assert "porto" not in output.read_text().lower()


def test_it_never_replaces_the_source(people):
    before = people.read_bytes()
    result = synthesize(f"sqlite:///{people}", "-o", people)
    assert result.exit_code == 2
    assert "synthesize did not write it" in result.stderr
    assert people.read_bytes() == before


def test_it_never_replaces_pairs_saved_from_the_page(people, tmp_path):
    saved = PairFile(tmp_path / "pairs.jsonl")
    saved.save("headcount", "SELECT count(*) FROM people", date(2026, 6, 15))
    assert synthesize(people, "-n", 5, "-o", saved.path).exit_code == 2
    assert [example.question for example in read_examples(saved.path)] == ["headcount"]


def test_a_bad_source_leaves_the_output_alone(tmp_path):
    output = tmp_path / "pairs.jsonl"
    output.write_text('{"question": "kept", "db_id": "demo"}\n')
    result = synthesize(tmp_path / "missing.db", "-o", output)
    assert result.exit_code == 2
    assert "missing.db" in result.stderr
    assert output.read_text() == '{"question": "kept", "db_id": "demo"}\n'
