from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchsql.eval import Prediction, execution
from sketchsql.eval.execution import same_result

NAMES = "SELECT name FROM singer"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.mark.parametrize(
    ("gold", "prediction", "matches"),
    [
        ("SELECT name, age FROM singer", "SELECT age, name FROM singer ORDER BY name DESC", True),
        (f"{NAMES} ORDER BY name", f"{NAMES} ORDER BY name DESC", False),
        (f"{NAMES} WHERE age > 99", "SELECT id, title FROM song WHERE 0", True),
        (f"{NAMES} WHERE age > 99", "SELECT nothing", False),
        (f"{NAMES} WHERE age > 99", "", False),
        (f"{NAMES} WHERE age > 99", "-- no query", False),
        (f"{NAMES} WHERE age >= 41", f"{NAMES} WHERE age > = 41", True),
        ("SELECT country FROM singer", "SELECT country FROM singer GROUP BY 1", False),
        ("SELECT 3", "SELECT id FROM song WHERE title = 'a > = distinct'", True),
        ("SELECT 3", "SELECT id FROM singer WHERE age IS NOT DISTINCT FROM NULL", True),
        ("SELECT 3", "SELECT 3.0", True),
        ("SELECT 3", "SELECT '3'", False),
    ],
)
def test_execution_match(score, gold, prediction, matches):
    assert score(gold, prediction).execution is matches


def test_distinct_is_deleted_unless_kept(score):
    pair = "SELECT DISTINCT country FROM singer", "SELECT country FROM singer"
    assert score(*pair).execution
    assert not score(*pair, keep_distinct=True).execution


def test_as_run_scores_the_sql_that_would_run(report_on):
    report = report_on(
        (NAMES, Prediction(NAMES, "SELECT 1", "answered")),
        (NAMES, Prediction("SELECT 1", NAMES, "answered")),
        (NAMES, Prediction(NAMES, None, "refused")),
        (NAMES, Prediction(NAMES)),
    )
    assert [s.execution for s in report.examples] == [True, False, True, True]
    assert [s.execution_as_run for s in report.examples] == [False, True, False, True]


@pytest.mark.parametrize("statement", ["DELETE FROM singer", "DROP TABLE song", f"{NAMES}; DELETE FROM song"])
def test_a_prediction_cannot_write(score, music, statement):
    before = music.read_bytes()
    scored = score(f"{NAMES} WHERE 0", statement)
    assert not scored.execution and scored.error
    assert music.read_bytes() == before


def test_a_slow_query_is_stopped_and_the_rest_are_scored(report_on):
    slow, quick = report_on((NAMES, f"{ENDLESS} SELECT max(i) FROM n"), (NAMES, NAMES), timeout=0.2).examples
    assert not slow.execution and "0.2" in slow.error
    assert quick.execution


def test_endless_rows_are_not_read_to_the_end(score):
    scored = score(NAMES, f"{ENDLESS} SELECT i FROM n")
    assert not scored.execution and scored.error is None


def test_a_result_past_the_memory_limit_fails(score, monkeypatch):
    monkeypatch.setattr(execution, "MAX_RESULT_BYTES", 2**20)
    assert "larger than 1 MB" in score(f"{ENDLESS} SELECT i FROM n", NAMES).gold_error
    assert "larger than 1 MB" in score(NAMES, "SELECT zeroblob(2000000)").error


@st.composite
def two_results(draw):
    row = st.tuples(*[st.sampled_from([0, 1, None])] * draw(st.integers(1, 4)))
    gold = draw(st.lists(row, min_size=1, max_size=5))
    columns = draw(st.permutations(list(zip(*draw(st.permutations(gold)), strict=True))))
    # Shuffling one column keeps its cells and may change the rows, which is the hard case.
    columns[0] = draw(st.permutations(columns[0]))
    return list(zip(*columns, strict=True)), gold


@settings(max_examples=200)
@given(two_results(), st.booleans())
def test_agrees_with_trying_every_order_of_columns(results, ordered):
    rows, gold = results
    form = list if ordered else Counter
    orders = permutations(range(len(gold[0])))
    expected = any(form(tuple(row[i] for i in order) for row in rows) == form(gold) for order in orders)
    assert same_result(rows, gold, ordered=ordered) is expected


def test_wide_results_need_no_factorial_search():
    gold = [tuple(int(i == j) for j in range(30)) + (None,) * 30 for i in range(30)]
    assert same_result([row[::-1] for row in gold], gold, ordered=False)
    assert not same_result([row[::-1] for row in [gold[1], *gold[1:]]], gold, ordered=False)


def test_cells_that_are_lists_can_be_compared():
    assert same_result([([1], "a"), ([2], "b")], [("b", [2]), ("a", [1])], ordered=False)
