"""Text stays text, numbers are numbers, and a value matches however it is spelled."""

import pytest

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from tests.sketchsql.query.answering import Answering
from tests.sketchsql.query.shorthand import (
    average,
    column,
    compare,
    down,
    matching,
    select,
    total,
)

NOTES = [
    "100%",
    "100 ",
    "a_b",
    "axb",
    "back\\slash",
    "it's",
    'say "hi"',
    ":name",
    "%s",
    "Łódź",
    "wow!",
    "[*?]",
    "x'; --",
]


@pytest.fixture(scope="session")
def notes(answering, engine):
    def quoted(text):
        return "'{}'".format(
            text.replace("'", "''").replace("\\", "\\\\" if engine.dialect == "mysql" else "\\")
        )

    rows = ", ".join(f"({quoted(note)})" for note in NOTES)
    return answering(f"CREATE TABLE notes (body VARCHAR(20)); INSERT INTO notes VALUES {rows}", read=None)


@pytest.mark.parametrize(
    "text", ["%", "_", "\\", "'", '"', ":name", "%s", "!", "[", "*?", "AXB", "ŁÓD", "'; --", "ó*"]
)
def test_text_is_matched_literally_and_in_any_case(notes, text):
    expected = sorted(note for note in NOTES if text.lower() in note.lower())
    test = matching("notes.body", "contains", text)
    assert notes.values(select("notes.body", where=test)) == expected
    assert notes.values(select("notes.body", where=q.Not(test))) == sorted(set(NOTES) - set(expected))


def test_any_text_equals_itself(notes):
    for note in NOTES:
        assert notes.values(select("notes.body", where=compare("notes.body", "=", note))) == [note]


def test_starts_and_ends(notes):
    assert notes.values(select("notes.body", where=matching("notes.body", "starts with", "A"))) == [
        "a_b",
        "axb",
    ]
    assert notes.values(select("notes.body", where=matching("notes.body", "ends with", "%"))) == ["100%"]


@pytest.fixture(scope="session")
def crates(answering):
    return answering(
        """CREATE TABLE crates (
            crate_id INT, price VARCHAR(20), state VARCHAR(20), is_sealed VARCHAR(5), zip VARCHAR(9));
        INSERT INTO crates VALUES
            (1, '9', 'Lost', 'Y', '12'), (2, '$1,200.50', 'LOST', 'yes', '9'), (3, ' 80', 'found', 'N', '7'),
            (4, '-$3', 'found', 'no', NULL), (5, 'n/a', NULL, NULL, NULL), (6, '', 'lost', 'Y', NULL)"""
    )


def test_numbers_stored_as_text_compare_sort_and_add_as_numbers(crates):
    assert crates.graph.schema.column("crates", "price").type is ColumnType.NUMBER
    assert crates.rows(select("crates.price", order=[down("crates.price")], limit=9)) == [
        ("$1,200.50",),
        (" 80",),
        ("9",),
        ("-$3",),
    ]
    assert crates.values(select("crates.crate_id", order=[down("crates.price")], limit=1)) == [2]
    assert crates.values(select("crates.crate_id", where=compare("crates.price", "<", 10))) == [1, 4]
    assert crates.rows(select(average("crates.price"))) == [(321.625,)]


def test_text_that_is_compared_with_a_number(crates):
    assert crates.values(select("crates.crate_id", where=compare("crates.zip", ">", 8))) == [1, 2]
    assert crates.values(select("crates.crate_id", where=compare("crates.zip", "=", 9))) == [2]
    assert crates.values(select("crates.crate_id", where=matching("crates.crate_id", "contains", "3"))) == [3]


def test_a_value_matches_in_all_its_spellings(crates):
    lost = q.Text("lost", ("Lost", "LOST"))
    assert crates.values(select("crates.crate_id", where=compare("crates.state", "=", lost))) == [1, 2, 6]
    assert crates.values(select("crates.crate_id", where=compare("crates.state", "!=", lost))) == [3, 4]


def test_a_flag_matches_and_adds_in_all_its_spellings(crates):
    assert crates.values(select("crates.crate_id", where=compare("crates.is_sealed", "=", False))) == [3, 4]
    assert crates.rows(select(total("crates.is_sealed"), average("crates.is_sealed"))) == [(3, 0.6)]


def test_cells_of_mixed_types_in_an_untyped_column(engine_named):
    script = "CREATE TABLE jars (grams); INSERT INTO jars VALUES (5), ('40'), (12.5), ('n/a')"
    jars = Answering(engine_named("sqlite").open(script))
    assert jars.values(select(total("jars.grams"), where=compare("jars.grams", ">", 10))) == [52.5]


@pytest.mark.parametrize("dialect", ["postgres", "duckdb"])
def test_enums_and_uuids_are_searched_as_text(engine_named, dialect):
    script = """CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE TABLE cats (tag UUID, mood mood);
        INSERT INTO cats VALUES ('00000000-0000-0000-0000-0000000000ab', 'calm'), (NULL, 'cross')"""
    cats = Answering(engine_named(dialect).open(script))
    assert cats.values(select("cats.mood", where=matching("cats.tag", "ends with", "AB"))) == ["calm"]
    assert cats.values(select("cats.mood", where=q.Missing(column("cats.tag")))) == ["cross"]
    assert cats.values(select("cats.mood", where=compare("cats.mood", "!=", "sleepy"))) == ["calm", "cross"]
    assert cats.values(select("cats.mood", where=compare("cats.tag", "=", "nonsense"))) == []
