import pytest
from hypothesis import given
from hypothesis import strategies as st

NAMES = "SELECT name FROM singer"
SUNG = "SELECT name FROM singer JOIN song ON singer.id = song.singer_id"
PER_COUNTRY = "SELECT country , count(*) FROM singer GROUP BY country HAVING count(*) > 1 ORDER BY count(*)"


@pytest.mark.parametrize(
    ("gold", "prediction"),
    [
        (PER_COUNTRY, "SELECT count(*) AS n, country FROM singer GROUP BY 2 HAVING n > 7 ORDER BY n"),
        (SUNG, "SELECT s.name FROM song x, singer s WHERE x.singer_id = s.id"),
        (SUNG, "SELECT name FROM (singer JOIN song ON singer_id = singer.id)"),
        (f"SELECT max(name) FROM ({NAMES})", "WITH a AS (SELECT name n FROM singer) SELECT max(n) FROM a"),
        (f"{NAMES} WHERE id NOT IN (SELECT id FROM song)", f"{NAMES} WHERE NOT id IN (SELECT id FROM song)"),
        (
            f"{NAMES} UNION SELECT title FROM song",
            "SELECT T1.name FROM singer AS T1 UNION SELECT T1.title FROM song AS T1",
        ),
    ],
)
def test_query_match_sees_through_spelling(score, gold, prediction):
    assert score(gold, prediction).query_match


@pytest.mark.parametrize(
    ("gold", "prediction", "clauses"),
    [
        (NAMES, SUNG, ["from"]),
        (NAMES, f"{NAMES} LIMIT 3", []),
        (f"{NAMES} WHERE age > 1 AND id = 1", f"{NAMES} WHERE age > 1 OR id = 1", []),
        (f"{NAMES} ORDER BY age, id DESC", f"{NAMES} ORDER BY age DESC, id DESC", ["order_by"]),
        (PER_COUNTRY, PER_COUNTRY.replace(">", "<"), ["having"]),
        (f"{NAMES} WHERE age > 1 EXCEPT {NAMES}", f"{NAMES} EXCEPT {NAMES} WHERE age > 1", ["where"]),
        (
            f"{NAMES} WHERE age > (SELECT avg(age) FROM singer)",
            f"{NAMES} WHERE age > (SELECT max(age) FROM singer)",
            ["select"],
        ),
    ],
)
def test_query_match_names_the_clause_at_fault(score, gold, prediction, clauses):
    scored = score(gold, prediction)
    assert not scored.query_match
    assert scored.wrong_clauses == clauses


@given(
    st.permutations(["name", "max(age)", "count(*)"]),
    st.permutations(["age > {}", "country = '{}'", "id != {}"]),
    st.integers(0, 99),
)
def test_neither_order_nor_values_count(score, items, conditions, value):
    gold = "SELECT name , max(age) , count(*) FROM singer WHERE age > 1 AND country = 'x' AND id != 2"
    where = " AND ".join(condition.format(value) for condition in conditions)
    scored = score(gold, f"SELECT {', '.join(items)} FROM singer WHERE {where}", execute=False)
    assert scored.query_match and scored.exact_match


def test_keyword_counts_are_summed_before_dividing(report_on):
    figures = report_on(
        ("SELECT name, age, country FROM singer", NAMES),
        (NAMES, "SELECT name, height FROM singer"),
        (NAMES, ""),
    ).keyword_f1
    select = figures["select"]
    assert (select.precision, select.recall, select.f1) == pytest.approx((200 / 3, 40, 50))
    assert figures["where"].f1 is None


def test_on_match_catches_the_wrong_key_that_exact_match_passes(report_on):
    report = report_on(
        (SUNG, SUNG.replace("singer_id", "writer_id")),
        (SUNG, "SELECT name FROM song JOIN singer ON song.singer_id = singer.id"),
        (SUNG, NAMES),
        (NAMES, NAMES),
    )
    assert report.examples[0].exact_match and report.examples[0].query_match
    assert [scored.on_match for scored in report.examples] == [False, True, False, None]
    assert report.on_match == pytest.approx(100 / 3)
    assert report.on_match_given_tables.percent == 50


@pytest.mark.parametrize("join", ["JOIN song USING (id)", "NATURAL JOIN song"])
def test_on_match_reads_implied_conditions(score, join):
    assert score(f"{NAMES} JOIN song ON song.id = singer.id", f"{NAMES} {join}").on_match
