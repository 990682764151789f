import pytest

PEOPLE = "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, age INT, pay INT, rank INT, born DATE)"


@pytest.fixture(scope="module")
def people(make_database):
    return make_database(PEOPLE)


@pytest.fixture
def ending(answer, people):
    """What follows FROM, when the model proposes the given ending."""

    def written(question, proposed):
        sql = answer(question, f"SELECT name FROM people {proposed}", source=people).plain_sql
        return sql.removeprefix("SELECT name FROM people ")

    return written


@pytest.mark.parametrize(
    ("question", "proposed", "meant"),
    [
        ("people whose pay is not higher than 40", "WHERE pay > 40", "WHERE pay <= 40"),
        ("people paid 40 or more", "WHERE pay > 40", "WHERE pay >= 40"),
        ("people with pay of at most 40", "WHERE pay = 40", "WHERE pay <= 40"),
        (
            "pay more than 90 or less than 10",
            "WHERE pay < 90 OR pay > 10",
            "WHERE pay > 90 OR pay < 10",
        ),
        ("people from oldest to youngest", "ORDER BY age", "ORDER BY age DESC"),
        ("the oldest person", "ORDER BY born DESC LIMIT 1", "ORDER BY born LIMIT 1"),
        ("people by pay, low to high", "ORDER BY pay DESC", "ORDER BY pay"),
    ],
)
def test_the_question_overrules_the_model(ending, question, proposed, meant):
    assert ending(question, proposed) == meant


@pytest.mark.parametrize(
    ("question", "proposed"),
    [
        ("people who do not earn more than 40", "WHERE pay <= 40"),
        ("people with a rank higher than 4", "WHERE rank < 4"),
        ("people slower than 40", "WHERE age > 40"),
        ("the person with the highest rank", "ORDER BY rank LIMIT 1"),
        ("people by pay with the highest last", "ORDER BY pay"),
        ("the person with the greatest age", "ORDER BY born LIMIT 1"),
    ],
)
def test_words_that_could_go_either_way_leave_it_to_the_model(ending, question, proposed):
    assert ending(question, proposed) == proposed


@pytest.mark.parametrize(
    "question", ['people named "Greatest" by name', "people of the Largest clan by name"]
)
def test_a_word_in_a_value_gives_no_direction(ending, question):
    assert ending(question, "ORDER BY name") == "ORDER BY name"


@pytest.mark.parametrize(
    ("question", "proposed", "meant"),
    [
        ("the most recent person", "ORDER BY pay DESC LIMIT 1", "ORDER BY born DESC LIMIT 1"),
        ("the earliest person", "ORDER BY pay DESC LIMIT 1", "ORDER BY born LIMIT 1"),
        ("people sorted by name", "ORDER BY pay", "ORDER BY name"),
        ("the latest person", "ORDER BY id DESC LIMIT 1", "ORDER BY id DESC LIMIT 1"),
        ("the highest latest pay", "ORDER BY pay DESC LIMIT 1", "ORDER BY pay DESC LIMIT 1"),
        ("pay ordered by name", "ORDER BY pay", "ORDER BY pay"),
        ("latest pay in name order", "ORDER BY name", "ORDER BY name"),
        ("people sorted by name length", "ORDER BY age", "ORDER BY age"),
    ],
)
def test_the_question_settles_the_sort_key_only_where_it_is_plain(ending, question, proposed, meant):
    assert ending(question, proposed) == meant


@pytest.mark.parametrize("proposed", ["sent - signed", "signed - sent"])
def test_the_days_from_one_date_to_another_count_forwards(answer, make_database, proposed):
    forms = make_database(
        "CREATE TABLE forms (sent DATE, signed DATE); INSERT INTO forms VALUES ('2025-01-01', '2025-01-04')"
    )
    first, second = proposed.split(" - ")
    sql = f"SELECT julianday({first}) - julianday({second}) FROM forms"
    assert answer("days from sent to signed", sql, source=forms).rows == [(3,)]
