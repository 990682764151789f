import pytest

from sketchsql.data.hints import read_hints
from sketchsql.data.source import open_script
from sketchsql.join import KeyGraph, complete_schema


@pytest.fixture
def completed(tmp_path):
    """The completed schema of a SQL script, under hints given as TOML."""

    def complete(script, hints=None):
        path = tmp_path / "hints.toml"
        path.write_text(hints or "", encoding="utf-8")
        with open_script("test", script) as database:
            return complete_schema(database, hints and read_hints(path))

    return complete


@pytest.fixture
def graph_of(completed):
    return lambda script: KeyGraph(completed(script))


@pytest.fixture
def links():
    """Keys, in a form that is easy to read in a test."""

    def spell(keys):
        return {f"{k.table}.{'+'.join(k.columns)} -> {k.target}.{'+'.join(k.target_columns)}" for k in keys}

    return spell
