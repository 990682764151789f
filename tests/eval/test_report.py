import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchsql.data.errors import InputError
from sketchsql.data.examples import Example
from sketchsql.eval import Prediction, compare_reports, evaluate
from sketchsql.eval.page import render_page
from sketchsql.eval.statistics import Share, paired_interval, sign_test

RIGHT, WRONG = "SELECT name FROM singer", "SELECT age FROM singer"
WORDS = (
    "SELECT T1.name , count ( DISTINCT T2.id ) FROM singer AS T1 JOIN song AS T2 ON T1.id = T2.singer_id"
    " WHERE age NOT IN ( SELECT max ( age ) - 1 FROM ( SELECT * FROM singer ) ) OR id BETWEEN 'a' AND \"b\""
    " GROUP BY 1 HAVING sum ( sales ) > 2.5 UNION SELECT title , 1 FROM song ORDER BY name DESC LIMIT 3 ;"
)


def test_intervals_match_worked_examples():
    assert Share(81, 263).interval == pytest.approx((25.53, 36.62), abs=0.01)
    assert Share(0, 20).interval == pytest.approx((0, 16.11), abs=0.01)
    assert Share(0, 0).interval is None
    assert paired_interval(7, 1, 21) == pytest.approx((1.34, 50.84), abs=0.01)  # 6/23 +- 1.96 * 0.1263
    assert sign_test(7, 1) == pytest.approx(2 * 9 / 256)
    assert sign_test(0, 0) == sign_test(2000, 2000) == 1


@given(st.integers(0, 50), st.integers(0, 50), st.integers(1, 50))
def test_a_paired_interval_holds_the_difference_and_is_symmetric(gained, lost, same):
    count = gained + lost + same
    low, high = paired_interval(gained, lost, count)
    assert -100 <= low < 100 * (gained - lost) / count < high <= 100
    assert paired_interval(lost, gained, count) == pytest.approx((-high, -low))


def test_comparison_lists_the_flips(report_on):
    ours = report_on(*((RIGHT, sql) for sql in (RIGHT, RIGHT, RIGHT, WRONG)))
    other = report_on(*((RIGHT, sql) for sql in (WRONG, RIGHT, WRONG, RIGHT)))
    differences = compare_reports(ours, other)
    assert "on_match" not in differences
    assert differences["execution"].points == 25
    assert [flip.ours.index for flip in differences["execution"].gained] == [0, 2]
    assert [flip.ours.index for flip in differences["execution"].lost] == [3]
    with pytest.raises(InputError, match="same examples"):
        compare_reports(ours, report_on((RIGHT, RIGHT)))


def test_accuracy_against_the_share_answered(report_on):
    answering = report_on(
        (RIGHT, Prediction(WRONG, WRONG, "answered", 0.6)),
        (RIGHT, Prediction(RIGHT, RIGHT, "answered", 0.9)),
        (RIGHT, Prediction(WRONG, None, "refused", 0.1)),
        (RIGHT, Prediction(RIGHT, RIGHT, "answered", 0.6)),
    ).answering
    assert answering.by_status == {"answered": Share(2, 3), "refused": Share(0, 1)}
    assert answering.curve == {0.9: Share(1, 1), 0.6: Share(2, 3), 0.1: Share(2, 4)}
    assert [point["share"] for point in answering.to_json()["curve"]] == [25, 75, 100]
    assert report_on((RIGHT, RIGHT)).answering is None


def test_bad_gold_is_counted_and_never_matched(report_on):
    report = report_on(("SELECT ((", "SELECT (("), ("SELECT x FROM nowhere", RIGHT), ("", ""), (RIGHT, RIGHT))
    assert report.exact_match == report.execution == report.query_match == 25
    assert (report.problems["unreadable_gold"], report.problems["failing_gold"]) == (2, 1)


def test_a_question_with_no_answer_counts_only_against_answering(report_on):
    report = report_on(
        (Example("Why?", answerable=False), Prediction(RIGHT, RIGHT, "answered")),
        (RIGHT, Prediction(RIGHT, RIGHT, "answered")),
    )
    assert report.exact_match == report.execution == report.keyword_f1["select"].precision == 100
    assert report.problems["unreadable_gold"] == 0
    assert report.answering.by_status["answered"].percent == 50


def test_an_example_may_bring_its_own_database(score):
    gold = Example("", query="SELECT n FROM t", script="CREATE TABLE t (n); INSERT INTO t VALUES (7);")
    assert score(gold, "SELECT 7").execution
    assert not score(replace(gold, query="SELECT n + 1 FROM t"), "SELECT 7").execution


def test_unequal_lengths_are_refused(catalog):
    with pytest.raises(InputError, match="1 gold queries but 0 predictions"):
        evaluate([Example("", query=RIGHT)], [], catalog)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT " + "age + " * 300 + "age FROM singer",
        "SELECT " + "(" * 3000 + "1" + ")" * 3000,
        "SELECT " + "age, " * 30_000 + "age FROM singer",
        "WITH t0 AS (SELECT age FROM singer), "
        + ", ".join(f"t{n + 1} AS (SELECT age + age AS age FROM t{n})" for n in range(40))
        + " SELECT age FROM t40",
    ],
    ids=["deep", "nested", "long", "doubling"],
)
def test_vast_queries_are_unreadable(score, sql):
    assert not score(RIGHT, sql, execute=False).readable


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 99), st.sampled_from(["", *WORDS.split()]) | st.text()), max_size=3))
def test_damaged_sql_always_gets_a_verdict(report_on, edits):
    words = WORDS.split()
    for place, word in edits:
        words[place % len(words)] = word
    sql = " ".join(words)
    report = report_on((sql, sql), (WORDS, sql))
    itself = report.examples[0]
    assert itself.exact_match == itself.query_match == itself.readable
    assert json.loads(json.dumps(report.to_json(), allow_nan=False))["count"] == 2
    assert "Misses" in render_page(report)


def test_the_page_marks_only_the_words_that_differ(report_on):
    page = render_page(report_on((f'{RIGHT} WHERE name = "Ann"', f"{RIGHT.lower()} where name = 'ann'")))
    assert re.findall("<mark>(.*?)</mark>", page) == ['"Ann"', "'ann'"]
