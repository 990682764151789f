import sqlite3
from contextlib import closing

import pytest

from sketchsql.context import Context
from sketchsql.data import values
from sketchsql.data.source import open_script, open_source
from sketchsql.linking.ground import Substitution
from sketchsql.query import tree as q
from sketchsql.query.safe import safe_sql

CITY, COUNTRY, FIRST, LAST = (
    q.Column("customers", name) for name in ("city", "country", "first_name", "last_name")
)
PRODUCT, STATUS = q.Column("products", "product_name"), q.Column("orders", "status")


def equal(column, value):
    return q.Comparison(column, q.Comparator.EQ, value)


def unequal(column, value):
    return q.Comparison(column, q.Comparator.NE, value)


def contains(column, value):
    return q.TextMatch(column, q.Position.CONTAINS, value)


@pytest.fixture
def ask(shop, today):
    """Points at `words` as a model would, and gives the grounding and the ids of its rows."""

    def ask(column, words, test=equal, question=None, context=shop):
        linking = context.linker.link(question or f"those with {words} please", today)
        candidate = next(c for c in linking.candidates if c.value == q.Text(words))
        value = candidate.value if test is contains else candidate.value_for(column)
        grounding = context.linker.ground(
            q.Select((q.Column(column.table, "id"),), test(column, value)), linking
        )
        rows = context.database.run(safe_sql(grounding.query, context.graph, "sqlite")).rows
        return grounding, sorted(row[0] for row in rows)

    return ask


@pytest.mark.parametrize(
    ("column", "words", "test", "ids"),
    [
        (CITY, "NEW YORK", equal, [1, 2]),
        (CITY, "New York", unequal, [3, 4, 7]),
        (COUNTRY, "usa", equal, [2, 3, 4]),
        (COUNTRY, "american", lambda c, v: q.Not(q.InList(c, (v, q.Text("japan")))), [1]),
        (STATUS, "canceled", equal, [1, 4]),
        (q.Column("employees", "name"), "ann ali", equal, [2]),
        (q.Column("manager", "name"), "priya raman", equal, [1]),
        (q.Column("products", "grade"), "A", equal, [1]),
        (q.Column("customers", "password"), "hunter2", equal, [1]),
        (FIRST, "jose nunez", equal, [1]),
        (LAST, "Mary Jane Lee", equal, [3]),
        (LAST, "Smith, Ann", equal, [4]),
        (FIRST, "Ann Smith", unequal, [1, 2, 3, 7]),
        (FIRST, "Ann Smith", lambda c, v: q.Not(q.InList(c, (v, q.Text("Tom Lee")))), [1, 2, 3]),
        (PRODUCT, "blue teapot", equal, [1]),
        (PRODUCT, "creme brulee", contains, [4]),
        (PRODUCT, "rim", contains, [2, 3]),
    ],
)
def test_rows(ask, column, words, test, ids):
    grounding, found = ask(column, words, test)
    assert (found, grounding.absent) == (ids, ())
    assert all(substitution.certain for substitution in grounding.substitutions)


def test_the_other_half_of_a_name_is_not_dropped(ask):
    assert ask(FIRST, "Ann", question="orders of Ann Smith")[1] == [4]
    assert ask(LAST, "Lee", question="orders of Tom Lee")[1] == [7]
    assert ask(FIRST, "Ann")[1] == [2, 4]


def test_a_full_name_that_no_one_has_is_absent(ask):
    for words in ("Tom Smith", "Tom"):
        grounding, ids = ask(FIRST, words, question="orders of Tom Smith")
        assert (ids, [absent.value for absent in grounding.absent]) == ([], ["Tom Smith"])


def test_a_typo_is_reported(ask):
    grounding, ids = ask(CITY, "Manchestre")
    assert (ids, grounding.substitutions) == ([4], (Substitution(CITY, "Manchestre", "Manchester", True),))
    assert not ask(CITY, "Parks")[0].substitutions[0].certain


def test_part_of_several_cells_is_uncertain(ask):
    grounding, ids = ask(PRODUCT, "primer")
    assert (ids, grounding.substitutions[0].certain) == ([2, 3], False)


def test_part_of_its_own_opposite_is_absent(ask):
    grounding, ids = ask(STATUS, "invoiced")
    assert (ids, grounding.absent[0].nearest[0]) == ([], "not invoiced")


def test_an_absent_value_comes_with_other_holders_and_no_secrets(ask):
    (absent,) = ask(COUNTRY, "Paris")[0].absent
    assert (absent.column, absent.value, absent.elsewhere, absent.verified) == (
        COUNTRY,
        "Paris",
        (CITY,),
        True,
    )
    assert ask(q.Column("customers", "password"), "hunter3")[0].absent[0].nearest == ()


def test_a_sign_tells_values_apart(ask):
    script = "CREATE TABLE people (id, band TEXT); INSERT INTO people VALUES (1, '<1 year'), (2, '>1 year')"
    context, band = Context(open_script("bands", script)), q.Column("people", "band")
    for question, ids, certain in (
        ("band <1 year", [1], []),
        ("band >1 year", [2], []),
        ("band 1 year", None, [False]),
    ):
        grounding, found = ask(band, "1 year", question=question, context=context)
        assert ids in (None, found) and len(found) == 1
        assert [substitution.certain for substitution in grounding.substitutions] == certain


def test_text_in_a_value_stays_text(ask):
    grounding, ids = ask(FIRST, "Ann x' OR 1=1 --%", question='''named "Ann x' OR 1=1 --%"''')
    assert (ids, len(grounding.absent)) == ([], 1)


def test_a_stale_index_does_not_turn_a_new_value_into_an_old_one(ask, tmp_path, monkeypatch):
    monkeypatch.setattr(values, "QUICK_SECONDS", -1)
    monkeypatch.setattr(values, "REST_FACTOR", 10**9)
    monkeypatch.setattr(values, "CHECK_FACTOR", 0)
    path, city = tmp_path / "cities.db", q.Column("stores", "city")
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript("CREATE TABLE stores (id, city TEXT); INSERT INTO stores VALUES (1, 'Hamburg')")
        context = Context(open_source(path))
        assert ask(city, "Homburg", context=context)[1] == [1]
        writer.execute("INSERT INTO stores VALUES (2, 'Homburg'), (3, 'HAMBURG'), (4, zeroblob(9000))")
    assert ask(city, "Homburg", context=context)[1] == [2]
    assert ask(city, "Hamburg", context=context)[1] == [1, 3]
