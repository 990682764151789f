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


def test_a_name_said_twice_gets_one_synonym(wordings):
    found = wordings("students: count the students")
    assert found <= {f"{plural(word)}: count the {plural(word)}" for word in TABLE_SYNONYMS["student"]}


def test_one_word_of_a_longer_name_can_change():
    context = Context(open_script("school", "CREATE TABLE zq (student_zq TEXT)"))
    lesson = Lesson("list the student zq", context, read_sql("SELECT student_zq FROM zq", context.graph))
    assert reworded(lesson, Random(0)).question in {f"list the {w} zq" for w in TABLE_SYNONYMS["student"]}
