from random import Random

import pytest

from sketchsql.context import Context
from sketchsql.data.source import open_script
from sketchsql.query.reader import read_sql
from sketchsql.synthesis.lexicon import TABLE_SYNONYMS, plural
from sketchsql.training.lessons import Lesson
from sketchsql.training.rewording import reworded

SCHOOL = "CREATE TABLE students (zq TEXT); CREATE TABLE courses (zq TEXT)"


@pytest.fixture(scope="module")
def wordings():
    context = Context(open_script("school", SCHOOL))
    gold = read_sql("SELECT count(*) FROM students", context.graph)
    return lambda question: {
        reworded(Lesson(question, context, gold), Random(seed)).question for seed in range(20)
    }


def test_only_the_gold_querys_words_change_and_they_keep_their_number(wordings):
    found = wordings("count students not courses")
    assert len(found) > 1
    assert found <= {f"count {plural(word)} not courses" for word in TABLE_SYNONYMS["student"]}


def test_a_value_is_left_alone(wordings):
    assert wordings('count those named "students"') == {'count those named "students"'}
