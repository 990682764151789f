import sqlite3
from contextlib import ExitStack, closing

import pytest
from click.testing import CliRunner

import sketchsql
from sketchsql.interfaces.cli import main
from tests.sketchsql.asking.scripted import SHOP, Scripted


@pytest.fixture(scope="session")
def make_database(tmp_path_factory):
    def make(script):
        path = tmp_path_factory.mktemp("source") / "shop.db"
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)
        return path

    return make


@pytest.fixture(scope="session")
def shop(make_database):
    return make_database(SHOP)


@pytest.fixture
def connect(shop):
    """Connects to the shop, or to another source, with a scripted model."""
    with ExitStack() as stack:

        def opened(script=None, source=shop, answerable=0.999, **options):
            model = Scripted(script or {}, answerable)
            options.setdefault("today", "2025-06-15")
            return stack.enter_context(sketchsql.connect(source, model=model, **options))

        yield opened


@pytest.fixture
def answer(connect):
    """The answer to a question, given what the model makes of it."""
    return lambda question, sql=None, **options: connect(sql and {question: sql}, **options).ask(question)


@pytest.fixture
def command(monkeypatch):
    """Runs the command line with a scripted model."""

    def run(*arguments, script=None, code=0, stdin=None):
        monkeypatch.setattr("sketchsql.inference.model.load_model", lambda *_: Scripted(script or {}))
        result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
