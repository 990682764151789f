import gzip
from datetime import date

import pytest

from sketchsql.context import Context
from sketchsql.data.errors import InputError
from sketchsql.data.source import open_script
from sketchsql.heads.scene import Scene
from sketchsql.inference.typed_spans import Match, SpanType, span_arrays, typed_spans, value_matches
from sketchsql.linking.concepts import Concepts
from sketchsql.query import tree as q

COLLEGE = """
CREATE TABLE student (id INTEGER PRIMARY KEY, first_name TEXT, degree TEXT, home_city TEXT, tutor TEXT);
CREATE TABLE tutor (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO student VALUES (1, 'Ada', 'MSc', 'Port Louis', 'Kim');
"""
ASSERTIONS = """\
/a/1\t/r/IsA\t/c/en/master/n\t/c/en/degree/n/wn/award\t{}
/a/2\t/r/RelatedTo\t/c/en/new_york\t/c/en/city\t{}
/a/3\t/r/Antonym\t/c/en/master\t/c/en/tutor\t{}
/a/4\t/r/IsA\t/c/fr/master\t/c/en/first_name\t{}
"""


@pytest.fixture(scope="module")
def scene_of():
    context = Context(open_script("college", COLLEGE))
    return lambda question: Scene.narrowed(context.linker.link(question, date(2026, 6, 15)), context, 100)


@pytest.fixture
def concepts(tmp_path):
    (tmp_path / "assertions.csv.gz").write_bytes(gzip.compress(ASSERTIONS.encode()))
    return Concepts.from_bytes(Concepts.read(tmp_path / "assertions.csv.gz").to_bytes())


def typed(scene):
    words = [token.text for token in scene.linking.tokens]
    spans = typed_spans(scene, value_matches(scene, None))
    assert [at for span in spans for at in range(span.start, span.end)] == list(range(len(words)))
    return {" ".join(words[span.start : span.end]): span.type for span in spans if span.type}


def types_of_columns(scene, concepts=None):
    best = span_arrays(scene, concepts, linking=True)["matches"].max(1)
    return {
        item.name: match
        for item, match in zip(scene.items, best, strict=True)
        if match and isinstance(item, q.Column)
    }


def test_the_longest_ngrams_cover_the_question(scene_of):
    assert typed(scene_of("Show the first name , city and rank of 3 students from Port Louis")) == {
        "first name": SpanType.COLUMN,
        "city": SpanType.PART_OF_COLUMN,
        "3": SpanType.NUMBER,
        "students": SpanType.TABLE,
        "Port Louis": SpanType.VALUE,
    }


def test_a_column_wins_a_tie_with_a_table(scene_of):
    assert typed(scene_of("list every tutor")) == {"tutor": SpanType.COLUMN}


def test_a_quotation_is_a_value_whatever_it_names(scene_of):
    assert typed(scene_of("who wrote 'home city'")) == {"home city": SpanType.VALUE}


def test_columns_are_typed_by_the_spans_that_survive(scene_of):
    assert types_of_columns(scene_of("first name and city of those with an MSc")) == {
        "first_name": Match.EXACT,
        "name": Match.OVERLAPPED,
        "home_city": Match.PARTIAL,
        "degree": Match.VALUE_EXACT,
    }


def test_conceptnet_links_values_in_place_of_cells(scene_of, concepts):
    scene = scene_of("is Ada from New York , with a 'Masters'")
    assert types_of_columns(scene) == {"first_name": Match.VALUE_EXACT}
    assert types_of_columns(scene, concepts) == {
        "degree": Match.VALUE_EXACT,
        "home_city": Match.VALUE_PARTIAL,
    }


def test_without_linking_each_token_is_a_span(scene_of):
    arrays = span_arrays(scene_of("the first name"), None, linking=False)
    assert arrays["token_spans"].tolist() == [0, 1, 2]
    assert "matches" not in arrays


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "master,IsA,degree\n", "a.csv, line 1: not a ConceptNet assertion"),
        ("a.csv", "", "no English IsA or RelatedTo"),
        ("a.csv.gz", "plain text", "Cannot read .*a.csv.gz: Not a gzipped file"),
    ],
)
def test_a_bad_assertions_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        Concepts.read(tmp_path / name)
