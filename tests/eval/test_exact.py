import pytest

JOIN = "FROM singer AS T1 JOIN song AS T2 ON T1.id = T2.singer_id"
NAMES = "SELECT name FROM singer"


@pytest.mark.parametrize(
    ("gold", "prediction"),
    [
        ("SELECT name , age FROM singer", "select singer.AGE, Name from SINGER;"),
        (f"{NAMES} WHERE age > 1 AND country = 'x'", f'{NAMES} WHERE country = "y" AND age > 9'),
        (f"{NAMES} WHERE age >= 1", f"{NAMES} WHERE age > = id"),
        ("SELECT count(DISTINCT name) FROM singer", "SELECT DISTINCT count(name) FROM singer"),
        (f"SELECT T1.id {JOIN}", "SELECT singer_id FROM song JOIN singer ON song.sales = singer.age"),
        (f"{NAMES} ORDER BY age LIMIT 1", f"{NAMES} ORDER BY age ASC LIMIT 5"),
        (f"{NAMES} ORDER BY age DESC, id", f"{NAMES} ORDER BY age ASC, id DESC"),
        (f"{NAMES} WHERE age = id OR age = 3", f"{NAMES} WHERE age = 2"),
        (
            f"{NAMES} WHERE id IN (SELECT singer_id FROM song WHERE sales > 1)",
            f"{NAMES} WHERE id IN (SELECT singer_id FROM song WHERE sales > 2)",
        ),
    ],
)
def test_what_exact_match_ignores(score, gold, prediction):
    assert score(gold, prediction).exact_match


@pytest.mark.parametrize(
    ("gold", "prediction"),
    [
        (NAMES, "SELECT name , name FROM singer"),
        (NAMES, f"SELECT name {JOIN}"),
        (NAMES, f"{NAMES} LIMIT 1"),
        (f"{NAMES} WHERE age > 1", f"{NAMES} WHERE age >= 1"),
        (f"{NAMES} WHERE name LIKE 'a'", f"{NAMES} WHERE name NOT LIKE 'a'"),
        (f"{NAMES} WHERE age > 1 AND id = 2", f"{NAMES} WHERE age > 1 OR id = 2"),
        (f"{NAMES} GROUP BY name , age", f"{NAMES} GROUP BY age , name"),
        (f"{NAMES} ORDER BY age DESC, id", f"{NAMES} ORDER BY age DESC, id ASC"),
        (f"{NAMES} UNION {NAMES}", f"{NAMES} EXCEPT {NAMES}"),
        (f"{NAMES} UNION {NAMES}", f"{NAMES} UNION SELECT title FROM song"),
        (
            f"{NAMES} WHERE id IN (SELECT singer_id FROM song)",
            f"{NAMES} WHERE id IN (SELECT DISTINCT singer_id FROM song)",
        ),
        (f"SELECT count(*) FROM ({NAMES} WHERE age = 1)", f"SELECT count(*) FROM ({NAMES} WHERE age = 2)"),
    ],
)
def test_what_exact_match_tells_apart(score, gold, prediction):
    scored = score(gold, prediction)
    assert scored.official_cause is None
    assert not scored.exact_match
    assert not scored.exact_match_any_syntax


@pytest.mark.parametrize(
    ("prediction", "cause"),
    [
        ("SELECT name FROM singer INNER JOIN song ON singer.id = singer_id", "another kind of join"),
        ("SELECT name FROM singer LEFT JOIN song ON singer.id = singer_id", "another kind of join"),
        ("SELECT name FROM singer , song", "another kind of join"),
        ("SELECT name FROM singer JOIN song ON TRUE", "another keyword"),
        ("SELECT s.name FROM singer s", "an alias without AS"),
        ("SELECT name FROM singer AS song", "an alias that is a table's name"),
        ("SELECT name AS n FROM singer", "a column alias"),
        ('SELECT "name" FROM singer', "a quoted name"),
        ("SELECT name FROM `singer`", "a quoted name"),
        ("SELECT count(1) FROM singer", "a function or expression"),
        ("SELECT singer.* FROM singer", "a function or expression"),
        ("SELECT upper(name) FROM singer", "a function or expression"),
        ("SELECT max(age) - min(age) FROM singer", "arithmetic on an aggregate"),
        ("SELECT height FROM singer", "an unknown column"),
        ("SELECT name FROM band", "an unknown table"),
        (f"{NAMES} WHERE age <> 1", "<> or =="),
        (f"{NAMES} WHERE age=1", "an operator without spaces"),
        (f"{NAMES} WHERE age IS NULL", "IS NULL"),
        (f"{NAMES} WHERE age IN (1, 2)", "IN with a list"),
        (f"{NAMES} WHERE NOT id IN (SELECT id FROM song)", "NOT before a condition"),
        (f"{NAMES} WHERE (age = 1 OR age = 2) AND id = 1", "conditions in parentheses"),
        (f"{NAMES} WHERE name = 'O''Neil'", "a quote inside a string"),
        (f"{NAMES} ORDER BY age NULLS LAST LIMIT 1", "another keyword"),
        (f"{NAMES} LIMIT 1 ORDER BY age", "clauses out of order"),
        (f"{NAMES} UNION ALL {NAMES}", "another keyword"),
        (f"WITH old AS ({NAMES}) SELECT name FROM old", "WITH"),
        (f"SELECT count(*) FROM ({NAMES}) AS T1", "an alias on a subquery"),
        ("SELECT T1.name FROM singer AS T1 UNION SELECT T1.title FROM song AS T1", "an unknown column"),
        (f"{NAMES}; {NAMES}", "not one statement"),
        ("DELETE FROM singer", "not a SELECT"),
        ("SELECT FROM WHERE", "a syntax error"),
        (" ", "blank"),
    ],
)
def test_what_the_official_parser_cannot_read_is_wrong(report_on, prediction, cause):
    report = report_on((NAMES, prediction), execute=False)
    assert report.official_causes == {cause: 1}
    assert report.exact_match == 0


def test_other_syntax_earns_only_the_wider_figure(score):
    scored = score(f"SELECT name {JOIN}", 'SELECT s."name" n FROM singer s INNER JOIN song ON s.id=singer_id')
    assert not scored.exact_match
    assert scored.exact_match_any_syntax and scored.query_match and scored.on_match and scored.execution


def test_gold_beyond_the_official_parser_is_matched_in_any_syntax(report_on):
    gold = f"{NAMES} WHERE age IS NULL"
    report = report_on((gold, gold), (gold, f"{NAMES} WHERE age IS NOT NULL"))
    assert [scored.exact_match for scored in report.examples] == [True, False]
    assert report.problems["gold_outside_official_grammar"] == 2


@pytest.mark.parametrize(
    ("gold", "level"),
    [
        (f"{NAMES} WHERE age > 1", "easy"),
        (f"{NAMES} WHERE name LIKE 'a'", "medium"),
        ("SELECT name , age FROM singer", "medium"),
        (f"{NAMES} GROUP BY name ORDER BY count(*) LIMIT 1", "hard"),
        (f"{NAMES} WHERE id NOT IN (SELECT singer_id FROM song)", "hard"),
        ("SELECT count(*) FROM singer WHERE id IN (SELECT singer_id FROM song)", "hard"),
        ("SELECT count(*) FROM singer WHERE id NOT IN (SELECT singer_id FROM song)", "extra"),
        (f"SELECT name {JOIN} GROUP BY name ORDER BY count(*) LIMIT 1", "extra"),
    ],
)
def test_hardness(score, gold, level):
    assert score(gold, "").hardness == level


def test_components_count_only_the_queries_that_have_them(report_on):
    old = f"{NAMES} WHERE age > 1"
    components = report_on(
        (old, old), (old, f"{NAMES} WHERE age < 1"), (old, NAMES), (NAMES, NAMES)
    ).components
    assert (components["where"].precision, components["where"].recall) == pytest.approx((50, 100 / 3))
    assert components["where(no OP)"].f1 == pytest.approx(80)
    assert components["IUEN"].f1 is None
