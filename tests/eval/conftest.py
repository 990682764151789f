import sqlite3
from contextlib import closing

import pytest

from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import Example
from sketchsql.eval import Prediction, evaluate

MUSIC = """
CREATE TABLE singer (id INTEGER PRIMARY KEY, name TEXT, country TEXT, age INTEGER);
CREATE TABLE song (
    id INTEGER PRIMARY KEY, title TEXT, sales INTEGER,
    singer_id INTEGER REFERENCES singer (id), writer_id INTEGER REFERENCES singer (id)
);
INSERT INTO singer VALUES (1, 'Ann', 'France', 30), (2, 'Bo', 'France', 41), (3, 'Cy', 'Peru', NULL);
INSERT INTO song VALUES (1, 'Up', 10, 1, 2), (2, 'Down', 25, 1, 1), (3, 'a > = distinct', 5, 2, 3);
"""


@pytest.fixture(scope="session")
def music(tmp_path_factory):
    path = tmp_path_factory.mktemp("databases") / "music" / "music.sqlite"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(MUSIC)
    return path


@pytest.fixture(scope="session")
def catalog(music):
    with Catalog(db=music) as opened:
        yield opened


@pytest.fixture(scope="session")
def report_on(catalog):
    """Scores (gold, prediction) pairs. Either may be just its SQL."""

    def run(*pairs, **options):
        gold = [Example("A question", query=g) if isinstance(g, str) else g for g, _ in pairs]
        return evaluate(
            gold, [Prediction(p) if isinstance(p, str) else p for _, p in pairs], catalog, **options
        )

    return run


@pytest.fixture(scope="session")
def score(report_on):
    return lambda gold, prediction, **options: report_on((gold, prediction), **options).examples[0]
