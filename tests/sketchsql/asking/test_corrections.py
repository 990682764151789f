import pytest

YARD = """
CREATE TABLE boats (
    id INTEGER PRIMARY KEY, hull TEXT, colour TEXT, price INT, length_cm REAL, trial_seconds INT, year INT,
    fee_per_day INT
);
CREATE TABLE owners (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
INSERT INTO boats VALUES (1, 'steel', 'red', 10, 900, 400, 2001, 5);
INSERT INTO owners VALUES (1, 'Ann Lee', 'Bergen');
"""


@pytest.fixture(scope="module")
def yard(make_database):
    return make_database(YARD)


@pytest.mark.parametrize(
    ("question", "proposed", "meant"),
    [
        ("trials over 5 minutes", "trial_seconds > 5", "trial_seconds > 300"),
        ("boats longer than 8.5m", "length_cm > 8.5", "length_cm > 850"),
        (
            "trials between 1 and 2 hours",
            "trial_seconds BETWEEN 1 AND 2",
            "trial_seconds BETWEEN 3600 AND 7200",
        ),
        ("trials over 5 seconds", "trial_seconds > 5", "trial_seconds > 5"),
        ("trials over 5 kg", "trial_seconds > 5", "trial_seconds > 5"),
        ("boats of over 6 months", "year > 6", "year > 6"),
        ("a fee over 2 weeks", "fee_per_day > 2", "fee_per_day > 2"),
    ],
)
def test_a_number_is_put_in_the_columns_unit(answer, yard, question, proposed, meant):
    found = answer(question, f"SELECT id FROM boats WHERE {proposed}", source=yard)
    assert found.plain_sql == f"SELECT id FROM boats WHERE {meant}"


@pytest.mark.parametrize(
    ("question", "proposed", "shown"),
    [
        ("the cheapest boat", "hull FROM boats", "*"),
        ("the hull of the cheapest boat", "hull FROM boats", "hull"),
        ("the material of the cheapest boat", "hull FROM boats", "hull"),
        ("list the owners", "town FROM owners", "town"),
    ],
)
def test_things_without_a_name_are_shown_whole(answer, yard, question, proposed, shown):
    assert answer(question, f"SELECT {proposed}", source=yard).plain_sql.startswith(f"SELECT {shown} FROM")


@pytest.mark.parametrize(
    ("question", "sql", "status"),
    [
        ("the town of Dr. Ann Lee", "town FROM owners WHERE name = 'Ann Lee'", "answered"),
        ("the price of boats in total", "price FROM boats", "unsure"),
        ("which boats are red", "count(*) FROM boats WHERE colour = 'red'", "unsure"),
    ],
)
def test_titles_are_no_values_and_the_form_of_the_answer_counts(answer, yard, question, sql, status):
    assert answer(question, f"SELECT {sql}", source=yard).status == status


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("the parent of Finance", "Board"),
        ("name the parent department of Finance", "Board"),
        ("Finance's parent department", "Board"),
        ("departments whose parent is Finance", "Payroll"),
        ("the departments of Finance", "Payroll"),
    ],
)
def test_the_role_of_a_value_is_shown_and_not_tested(answer, make_database, question, name):
    source = make_database("""
        CREATE TABLE departments (id INTEGER PRIMARY KEY, name TEXT, parent_id INT REFERENCES departments);
        INSERT INTO departments VALUES (1, 'Board', NULL), (2, 'Finance', 1), (3, 'Payroll', 2);
    """)
    children = """
        SELECT c.name FROM departments c JOIN departments p ON c.parent_id = p.id WHERE p.name = 'Finance'
    """
    assert answer(question, children, source=source).rows == [(name,)]
