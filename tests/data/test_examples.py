import stat
from datetime import date

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.data.cache import cache_dir
from sketchsql.data.errors import InputError
from sketchsql.data.examples import Example, read_examples, write_examples
from sketchsql.data.files import write_atomically
from sketchsql.interfaces.cli import main


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[{"question": "a", "db_id": "d", "query": "q", "sql": {}}]', [Example("a", "d", "q")]),
        (
            '\ufeff{"question": "a", "today": "2025-03-31"}\r\n\r\n{"question": "b"}',
            [Example("a", today=date(2025, 3, 31)), Example("b")],
        ),
        ("SELECT 1\td\nSELECT\t2\te\n", [Example("", "d", "SELECT 1"), Example("", "e", "SELECT\t2")]),
        (
            "[urgent] who?\n\nselect the best\n\n",
            [Example("[urgent] who?"), Example(""), Example("select the best")],
        ),
    ],
)
def test_each_format_is_known_by_its_content(tmp_path, text, expected):
    (tmp_path / "file").write_text(text)
    assert read_examples(tmp_path / "file") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"question": "a"}\n{"question": }', "line 2, column 14: not valid JSON"),
        (b'[{"question": "a"}, {"text": "b"}]', 'item 2: expected an object with a "question"'),
        (b'[{"question": 5}]', '"question" must be text'),
        (b'{"question": "a", "today": "soon"}', '"today" must be a date'),
        (b"SELECT 1\td\nSELECT 2\n", "line 2: expected SQL, a tab"),
        (b"ok\ncaf\xe9", "line 2: not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b" \n", "is empty"),
    ],
    ids=range(8),
)
def test_a_bad_file_names_the_place(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=f"file.*{message}"):
        read_examples(tmp_path / "file")


texts = st.text(st.characters(codec="utf-8"))


@given(
    st.lists(
        st.builds(Example, texts, st.none() | texts, texts, st.none() | st.dates(), answerable=st.booleans()),
        min_size=1,
    )
)
def test_examples_survive_a_round_trip(tmp_path_factory, examples):
    path = tmp_path_factory.getbasetemp() / "examples.jsonl"
    write_examples(path, examples)
    assert read_examples(path) == examples


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert (path.read_text(), [path.name for path in tmp_path.iterdir()]) == ("old", ["out"])
    with write_atomically(path) as file:
        file.write("new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o600)
    with pytest.raises(InputError, match="Cannot write"), write_atomically(tmp_path / "missing" / "out"):
        pass


def test_bytes_are_written_whole_or_not_at_all(tmp_path):
    path = tmp_path / "out"
    with write_atomically(path, binary=True) as file:
        file.write(b"\xff\r\n")
    with pytest.raises(KeyboardInterrupt), write_atomically(path, binary=True) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"\xff\r\n"]


def test_the_cache_is_private_and_clearing_it_spares_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHSQL_CACHE_DIR", str(tmp_path))
    (tmp_path / "mine").write_text("keep")
    folder = cache_dir()
    (folder / "index").write_bytes(bytes(2_000_000))
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert CliRunner().invoke(main, ["cache"]).output == f"{folder}\t2.0 MB\n"
    assert CliRunner().invoke(main, ["cache", "--clear"]).exit_code == 0
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
    monkeypatch.setenv("SKETCHSQL_CACHE_DIR", "off")
    assert cache_dir() is None and "turned off" in CliRunner().invoke(main, ["cache"]).output
