import pytest
from click.testing import CliRunner

from sketchsql.interfaces.cli import main


def failure(*arguments):
    result = CliRunner().invoke(main, ["ask", *arguments])
    assert result.exit_code == 2, result.output
    return result.stderr


def test_loose_words_are_told_to_take_quotes():
    assert "Put the question in quotes" in failure("demo", "how", "many", "orders")


@pytest.mark.parametrize("question", ["how many orders", "How many orders?", "List the orders."])
def test_a_question_alone_is_told_to_name_a_source(question):
    assert "Name a source first" in failure(question)


def test_a_path_with_a_space_is_still_a_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my exports").mkdir()
    for source in ("my exports", "my book.xlsx"):
        assert "Name a source first" not in failure(source)
