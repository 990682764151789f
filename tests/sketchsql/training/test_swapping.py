from random import Random

import pytest

from sketchsql.context import Context
from sketchsql.data.source import open_script
from sketchsql.query.reader import read_sql
from sketchsql.training.lessons import Lesson
from sketchsql.training.swapping import with_column_swapped

ORCHARD = """
CREATE TABLE farms (id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT);
CREATE TABLE trees (
    id INTEGER PRIMARY KEY, farm_id INTEGER REFERENCES farms (id), variety TEXT, age INTEGER, tree_height REAL
);
"""


@pytest.fixture(scope="module")
def context():
    return Context(open_script("orchard", ORCHARD))


def swaps(question, sql, context):
    lesson = Lesson(question, context, read_sql(sql, context.graph))
    found = (with_column_swapped(lesson, Random(seed)) for seed in range(20))
    return {swapped.question: swapped.gold for swapped in found if swapped is not lesson}


@pytest.mark.parametrize(
    ("question", "sql", "expected"),
    [
        (
            "average age of trees",
            "SELECT avg(age) FROM trees",
            {"average height of trees": "SELECT avg(tree_height) FROM trees"},
        ),
        (
            "list the ages of trees",
            "SELECT age FROM trees",
            {
                "list the heights of trees": "SELECT tree_height FROM trees",
                "list the varieties of trees": "SELECT variety FROM trees",
            },
        ),
        (
            "count trees for each age",
            "SELECT age, count(*) FROM trees GROUP BY age",
            {"count trees for each height": "SELECT tree_height, count(*) FROM trees GROUP BY tree_height"},
        ),
        ("age of the oldest tree", "SELECT age FROM trees ORDER BY age DESC LIMIT 1", {}),
        ("count farms whose last name is Oak", "SELECT count(*) FROM farms WHERE last_name = 'Oak'", {}),
        ("farm id of each tree", "SELECT farm_id FROM trees", {}),
    ],
)
def test_question_and_query_change_together_or_not_at_all(question, sql, expected, context):
    wanted = {words: read_sql(text, context.graph) for words, text in expected.items()}
    assert swaps(question, sql, context) == wanted
