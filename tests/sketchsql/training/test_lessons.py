from sketchsql.context import Context
from sketchsql.data.catalog import Catalog
from sketchsql.data.source import open_script
from sketchsql.query import tree as q
from sketchsql.training.lessons import Lesson, Teacher


def test_a_lesson_whose_tables_do_not_join_is_skipped_and_counted():
    context = Context(open_script("x", "CREATE TABLE shops (town TEXT); CREATE TABLE sales (total REAL)"))
    lesson = Lesson(
        "totals by town", context, q.Select((q.Column("shops", "town"), q.Column("sales", "total")))
    )
    teacher = Teacher(Catalog("demo"), None, [], use_labels=False)
    assert not list(teacher.teachable([lesson]))
    assert teacher.skipped == {"no keys join its tables": 1}
