import sqlite3
import stat
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.data import values
from sketchsql.data.cache import cache_dir
from sketchsql.data.errors import QueryTimeout
from sketchsql.data.source import open_script, open_source
from sketchsql.data.values import ValueIndex
from sketchsql.data.values_lookup import ColumnSearch
from sketchsql.data.values_scan import Limits
from sketchsql.data.values_text import index_key, same_value, squash, stem


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHSQL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(values, "CACHED_FROM_VALUES", 50)
    monkeypatch.setattr(values, "CACHED_FROM_SECONDS", 1000)
    monkeypatch.setattr(values, "QUICK_SECONDS", 1000)
    monkeypatch.setattr(values, "CHECK_FACTOR", 0)
    path = tmp_path / "people.db"
    with closing(sqlite3.connect(path)) as writer, writer:
        writer.execute("CREATE TABLE people (name TEXT, diagnosis TEXT, password TEXT)")
        names = [*(f"Person {number}" for number in range(3000)), "Zoë O'Neill", "ZOE ONEILL"]
        writer.executemany("INSERT INTO people VALUES (?, 'measles', 'hunter2')", [(name,) for name in names])
    return path


def index_of(path, limits=None, hidden=frozenset()):
    database = open_source(path, hidden)
    return ValueIndex(database, [database.schema.tables], limits)


def cells(index, text):
    entries = index.mending(lambda: index.snapshots()[0].find([index_key(squash(text))]))
    return [entry.value for entry in entries if entry.whole]


def add_person(path, name):
    with closing(sqlite3.connect(path)) as writer, writer:
        # The file grows, so its version changes even on a coarse clock.
        writer.execute("INSERT INTO people VALUES (?, 'measles', zeroblob(9000))", (name,))


def cached_files():
    return list(cache_dir().glob("*.values.*"))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("São Paulo", " sao  PAULO", True),
        ("U.S.A.", "usa", True),
        ("Wi-Fi", "wifi", True),
        ("(555) 123-4567", "5551234567", True),
        ("Ann Ali", "Anna Li", False),
        ("C++", "C#", False),
        ("A-", "A", False),
        ("1.5", "15", False),
        ("1-2", "12", False),
        ("-1", "1", False),
        ("-", "?", False),
        ("か", "が", False),
        ("<18", ">18", False),
        ("$5", "€5", False),
        ("60+", "60", False),
        ("कल", "काल", False),
    ],
)
def test_same_value(first, second, same):
    assert same_value(first, second) == same


@pytest.mark.parametrize(
    "forms", ["rate rated rating ratings", "ship shipped shipping", "city cities", "apply applied"]
)
def test_inflections_share_a_stem_and_a_key(forms):
    assert (
        len({stem(word) for word in forms.split()}) == len({index_key(word) for word in forms.split()}) == 1
    )


@given(st.text(max_size=20).filter(lambda text: "\0" not in text))
def test_any_cell_is_found_by_its_own_text(text):
    literal = ("x" + text).replace("'", "''")
    database = open_script("x", f"CREATE TABLE t (c TEXT); INSERT INTO t VALUES ('{literal}')")
    assert cells(ValueIndex(database, [database.schema.tables]), "x" + text) == ["x" + text]


@given(
    st.text("abc", min_size=5, max_size=9),
    st.integers(0, 8),
    st.sampled_from(["drop", "add", "change", "swap"]),
)
def test_words_near_finds_every_single_edit(word, at, edit):
    head, tail = word[: at % len(word)], word[at % len(word) :]
    tails = {
        "drop": tail[1:],
        "add": "z" + tail,
        "change": "z" + tail[1:],
        "swap": tail[1:2] + tail[0] + tail[2:],
    }
    database = open_script("x", f"CREATE TABLE t (c TEXT); INSERT INTO t VALUES ('{word}')")
    assert ValueIndex(database, [database.schema.tables]).snapshots()[0].words_near(head + tails[edit]) == [
        word
    ]


def test_a_later_process_opens_the_private_cache(path):
    built = index_of(path).snapshots()[0].built
    (file,) = cached_files()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert index_of(path).snapshots()[0].built == built


def test_the_cache_can_be_turned_off(path, monkeypatch):
    monkeypatch.setenv("SKETCHSQL_CACHE_DIR", "off")
    assert cells(index_of(path), "person 7") == ["Person 7"]
    assert list(path.parent.iterdir()) == [path]


def test_hidden_columns_and_passwords_are_not_in_the_cache(path):
    index_of(path).snapshots()
    assert b"measles" in cached_files()[0].read_bytes()
    index_of(path, hidden=frozenset({("people", "diagnosis")})).snapshots()
    content = b"".join(file.read_bytes() for file in cached_files())
    assert b"Person 7" in content and b"measles" not in content and b"hunter2" not in content


def test_changes_reach_running_and_later_processes(path):
    index = index_of(path)
    assert cells(index, "newcomer") == []
    add_person(path, "Newcomer")
    assert cells(index, "newcomer") == ["Newcomer"]
    add_person(path, "Latecomer")
    assert cells(index_of(path), "latecomer") == ["Latecomer"]


def test_a_slow_index_is_rebuilt_in_the_background(path, monkeypatch):
    monkeypatch.setattr(values, "QUICK_SECONDS", -1)
    monkeypatch.setattr(values, "REST_FACTOR", 0)
    index = index_of(path)
    (old,) = index.snapshots()
    add_person(path, "Newcomer")
    assert not index.is_fresh(old)
    index.snapshots()
    for thread in threading.enumerate():
        if thread.name == "sketchsql values":
            thread.join()
    assert cells(index, "newcomer") == ["Newcomer"]


@pytest.mark.parametrize("in_a_new_process", [False, True])
@pytest.mark.parametrize("slow_query", ["LIMIT 11", "DISTINCT"])
def test_an_index_that_ran_out_of_time_is_tried_again_ever_more_rarely(
    path, monkeypatch, slow_query, in_a_new_process
):
    database = open_source(path)
    groups, stream, is_busy = [database.schema.tables], database.stream, True

    def busy_stream(sql, **limits):
        if is_busy and slow_query in sql:
            raise QueryTimeout("stopped")
        return stream(sql, **limits)

    def after(rests, former):
        now = former.built + rests * values.REST_FACTOR * former.seconds
        monkeypatch.setattr(values, "time", SimpleNamespace(time=lambda: now, monotonic=time.monotonic))
        return (ValueIndex(database, groups, limits) if in_a_new_process else index).snapshots()[0]

    monkeypatch.setattr(database, "stream", busy_stream)
    monkeypatch.setattr(values, "CACHED_FROM_VALUES", 0)
    index = ValueIndex(database, groups, limits := Limits(small_table=10))
    (first,) = index.snapshots()
    assert after(0.5, first).built == first.built
    second = after(1.5, first)
    assert after(1.5, second).built == second.built != first.built
    is_busy = False
    whole = after(5, second)
    assert [column.complete for column in whole.columns] == [True, True]
    assert after(1000, whole).built == whole.built


def test_an_index_that_is_merely_full_is_not_tried_again(path, monkeypatch):
    monkeypatch.setattr(values, "REST_FACTOR", 0)
    index = index_of(path, Limits(small_table=10, values=12))
    (full,) = index.snapshots()
    assert not full.column("people", "name").complete and index.snapshots() == [full]


@pytest.mark.parametrize("intact_pages", [0, 3])
def test_a_damaged_cache_is_built_again(path, intact_pages):
    index_of(path).snapshots()
    (file,) = cached_files()
    content = file.read_bytes()
    file.write_bytes(content[: 4096 * intact_pages].ljust(len(content), b"\xff"))
    assert cells(index_of(path), "person 7") == ["Person 7"]


@pytest.mark.parametrize(
    "limits",
    [Limits(), Limits(small_table=10), Limits(small_table=10, texts_per_column=20), Limits(seconds=0)],
)
def test_a_value_is_found_whatever_the_index_holds(path, limits):
    database = open_source(path)
    index = ValueIndex(database, [database.schema.tables], limits)
    search = ColumnSearch(database, index, database.schema.table("people"), "name")
    assert search.spellings("zoe o'neill") == search.containing("neill") == ["ZOE ONEILL", "Zoë O'Neill"]
    assert search.spellings("Zoe O'Neal") == []
    assert search.is_thorough


@pytest.mark.parametrize("most", [1, 100], ids=["capped", "complete"])
def test_look_ups_on_every_engine(engine, most):
    database = engine.open(
        """CREATE TABLE "order" ("full name" VARCHAR(20), share DECIMAL(3, 2));
        INSERT INTO "order" VALUES ('Al', 0.1), ('Bo', 0.5), ('Cy', NULL), ('Zoë O''Neill', 1)""",
        read="sqlite",
    )
    index = ValueIndex(database, [database.schema.tables], Limits(small_table=1, texts_per_column=most))
    search = ColumnSearch(database, index, database.schema.table("order"), "full name")
    assert search.spellings("zoe oneill") == ["Zoë O'Neill"]
    assert index.snapshots()[0].column("order", "full name").complete == (most > 1)
    assert index.snapshots()[0].column("order", "share").fractions


def test_nearest_in_a_large_table(path):
    database = open_source(path)
    index = ValueIndex(database, [database.schema.tables], Limits(small_table=10))
    assert "Zoë O'Neill" in ColumnSearch(database, index, database.schema.table("people"), "name").nearest(
        "Zoey Neal"
    )


def test_a_look_up_that_runs_out_of_time_proves_nothing(path, monkeypatch):
    def too_slow(*_, **__):
        raise QueryTimeout("stopped")

    database = open_source(path)
    index = ValueIndex(database, [database.schema.tables], Limits(seconds=0))
    search = ColumnSearch(database, index, database.schema.table("people"), "name")
    monkeypatch.setattr(database, "run", too_slow)
    assert (search.spellings("Zoe O'Neill"), search.is_thorough) == ([], False)
