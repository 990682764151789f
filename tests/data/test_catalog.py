import json
import sqlite3
from contextlib import closing

import pytest

from sketchsql.data.catalog import Catalog
from sketchsql.data.errors import InputError
from sketchsql.data.schema import ForeignKey

COLUMNS = [[-1, "*"], [0, "Bldg"], [0, "Nr"], [1, "b"], [1, "n"], [2, "x"], [3, "seq"]]
ENTRY = {
    "db_id": "campus",
    "table_names_original": ["Room", "lesson", "gone", "sqlite_sequence"],
    "table_names": ["class room", "lesson", "gone", "sqlite sequence"],
    "column_names_original": COLUMNS,
    "column_names": [[owner, f"the {name.lower()}"] for owner, name in COLUMNS],
    "column_types": ["text", "text", "number", "text", "number", "time", "text"],
    "primary_keys": [[1, 2]],
    "foreign_keys": [[3, 1], [4, 2], [5, 2]],
}
COMPOSITE = ForeignKey("lesson", ("b", "n"), "Room", ("Bldg", "Nr"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tables.json").write_text(json.dumps([ENTRY]))
    (tmp_path / "campus").mkdir()
    with closing(sqlite3.connect(tmp_path / "campus" / "campus.sqlite")) as connection:
        connection.executescript(
            "CREATE TABLE Room (Bldg TEXT, Nr INT, PRIMARY KEY (Bldg, Nr));"
            "CREATE TABLE lesson (b TEXT, n INT);"
            "INSERT INTO Room VALUES ('A', 7)"
        )
    return tmp_path


def test_tables_json_alone(folder):
    catalog = Catalog(tables=folder / "tables.json")
    schema = catalog.database("campus").schema
    assert not catalog.has_rows
    assert [table.label for table in schema.tables] == ["class room", "lesson", "gone"]
    assert schema.foreign_keys[0] == COMPOSITE


def test_keys_from_tables_json_and_rows_from_the_file(folder):
    with Catalog(db_dir=folder, tables=folder / "tables.json") as catalog:
        database = catalog.database("campus")
        assert database is catalog.database() and catalog.has_rows
        assert [table.name for table in database.schema.tables] == ["Room", "lesson"]
        assert database.schema.foreign_keys == (COMPOSITE,)
        assert database.schema.column("room", "nr").label == "the nr"
        assert database.run("SELECT * FROM room").rows == [("A", 7)]


def test_mistakes_are_named(folder):
    for place in ({"db_dir": folder}, {"tables": folder / "tables.json"}):
        with pytest.raises(InputError, match=r"Unknown db_id 'campos'.*Did you mean \"campus\""):
            Catalog(**place).database("campos")
    with pytest.raises(InputError, match="Say where the databases are"):
        Catalog()
    (folder / "tables.json").write_text(json.dumps([ENTRY, {**ENTRY, "foreign_keys": [[3, 99]]}]))
    with pytest.raises(InputError, match=r"tables\.json, item 2"):
        Catalog(tables=folder / "tables.json")


def test_every_spider_database_opens(public_data):
    with Catalog(
        db_dir=public_data / "spider/database", tables=public_data / "spider/tables.json"
    ) as catalog:
        assert all(catalog.database(db_id).schema.tables for db_id in catalog.db_ids())
