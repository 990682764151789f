import pytest

from tests.sketchsql.query import shops
from tests.sketchsql.query.answering import Answering


@pytest.fixture(scope="session")
def random_shops(engine):
    return Answering(engine.open(shops.script(0), read="mysql"))


@pytest.fixture(scope="session")
def sqlite_shops(engine_named):
    return Answering(engine_named("sqlite").open(shops.script(0), read="mysql"))


@pytest.fixture(scope="session")
def answering(engine):
    """Makes a database on each engine, from a script in SQLite's dialect or another."""
    return lambda script, read="sqlite": Answering(engine.open(script, read))
