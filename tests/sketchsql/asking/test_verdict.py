"""Nothing in a question is dropped in silence, and the best candidate is the one that checks out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sketchsql
from sketchsql.asking.confidence import Calibration
from sketchsql.data.hints import Definition, Hints
from sketchsql.query import tree as q
from tests.sketchsql.asking.scripted import Scripted

CUSTOMERS = "SELECT name FROM customers"
IN_LISBON = f"{CUSTOMERS} WHERE city = 'Lisbon'"
JOINED = "FROM customers JOIN orders USING (customer_id)"


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("customers in lisbon", IN_LISBON),
        ("Which customers live in Lisbon?", IN_LISBON),
        ("top 2 clients by spend", f"SELECT name {JOINED} GROUP BY name ORDER BY sum(total) DESC LIMIT 2"),
        ("customers in alphabetcal order", f"{CUSTOMERS} ORDER BY name"),
        ("orders over $1.5k", "SELECT * FROM orders WHERE total > 1500"),
        (
            "customers with at least one order",
            f"{CUSTOMERS} WHERE customer_id IN (SELECT customer_id FROM orders)",
        ),
        ("orders last year", "SELECT * FROM orders WHERE order_date BETWEEN '2024-01-01' AND '2024-12-31'"),
        ("orders that are not pending", "SELECT * FROM orders WHERE status != 'pending'"),
        ("monthly revenue", "SELECT strftime('%Y-%m', order_date), sum(total) FROM orders GROUP BY 1"),
    ],
)
def test_a_query_that_accounts_for_every_word_is_answered(answer, question, sql):
    result = answer(question, sql)
    assert (result.status, result.notes, result.alternatives) == ("answered", (), ())
    assert "nothing" not in [match.kind for match in result.matches]


@pytest.mark.parametrize(
    ("question", "sql", "said"),
    [
        (
            "loyal customers",
            CUSTOMERS,
            '"loyal" matches no table, column or value. The columns of customers are',
        ),
        ("customers in Narnia", CUSTOMERS, '"Narnia" matches no'),
        ("retail customers in Lisbon", IN_LISBON, '"retail", which is a value of customers.segment'),
        ("orders over 30", "SELECT * FROM orders", 'leaves out "30"'),
        ("order 1", "SELECT * FROM orders", 'leaves out "1"'),
        ("orders last month", "SELECT * FROM orders", 'leaves out "last month"'),
        ("orders that were refunded", "SELECT * FROM orders", '"refunded" matches no'),
        ("how many customers per segment", "SELECT count(*) FROM customers", "names customers.segment"),
        ("average shoe size of customers", f"SELECT avg(total) {JOINED}", '"shoe" matches no'),
        ("customers not in Lisbon", IN_LISBON, 'says "not", but the query excludes nothing'),
        ("customers excl Lisbon", IN_LISBON, 'says "excl", but the query excludes nothing'),
        ("median order total", "SELECT avg(total) FROM orders", 'says "median"'),
        ("order total by month", "SELECT sum(total) FROM orders", "does not go by month"),
        ("average order", "SELECT avg(order_id) FROM orders", "orders.order_id, a key"),
        ("total customer city", "SELECT sum(city) FROM customers", "does not hold numbers"),
        (
            "orders that are paying",
            "SELECT * FROM orders WHERE status = 'paying'",
            '"paying" is not in orders.status',
        ),
        ("count customers", "SELECT name, count(*) FROM customers", "a total beside a single row"),
        ("customers by sgmnt", CUSTOMERS, "Nearest: customers.segment"),
    ],
)
def test_what_the_query_leaves_out_makes_it_unsure_and_is_named(answer, question, sql, said):
    result = answer(question, sql)
    assert result.status == "unsure"
    assert said in " ".join(result.notes)
    assert result.confidence < Calibration().answer_from


def test_an_absent_value_keeps_its_condition_and_gets_the_nearest(answer):
    result = answer("customers in Lisburn", f"{CUSTOMERS} WHERE city = 'Lisburn'")
    assert (result.status, result.rows) == ("unsure", [])
    assert result.notes[0].startswith('"Lisburn" is not in customers.city. Nearest: "Lisbon"')
    assert (result.matches[-1].text, result.matches[-1].kind) == ("Lisburn", "nothing")


@pytest.mark.parametrize("question", ["what's the weather like today?", "how many volcanoes", "hello", "???"])
def test_a_question_about_nothing_here_is_refused(answer, question):
    result = answer(question)
    assert result.status == "refused"
    assert result.notes[0].endswith("Its tables are customers, orders.")


def test_a_synonym_that_the_model_is_sure_of_is_only_unsure(answer):
    assert answer("how many patrons", "SELECT count(*) FROM customers").status == "unsure"


def test_a_common_synonym_of_a_table_is_not_refused_although_the_model_misses_it(answer):
    assert answer("how many transactions").status == "unsure"


def test_the_models_doubt_alone_never_refuses(answer):
    assert answer("customers in Lisbon", IN_LISBON, answerable=0.01).status == "unsure"
    assert answer("shoe size of customers in Lisbon", IN_LISBON, answerable=0.01).status == "refused"


def test_a_close_candidate_that_uses_every_value_wins_and_a_distant_one_does_not(answer):
    assert "Lisbon" in answer("customers in Lisbon", [(CUSTOMERS, 0.6), (IN_LISBON, 0.3)]).sql
    assert "Lisbon" not in answer("customers in Lisbon", [(CUSTOMERS, 0.9), (IN_LISBON, 0.01)]).sql


def test_a_candidate_whose_column_holds_the_value_wins(answer):
    misplaced = f"{CUSTOMERS} WHERE segment = 'Lisbon'"
    assert len(answer("customers in Lisbon", [(misplaced, 0.6), (IN_LISBON, 0.3)]).rows) == 2


@pytest.mark.parametrize(
    ("question", "empty", "full"),
    [
        ("customers in Oslo", f"{CUSTOMERS} WHERE city = 'Oslo'", CUSTOMERS),
        (
            "wholesale customers in Lisbon",
            f"{IN_LISBON} AND segment = 'wholesale'",
            f"{IN_LISBON} OR segment = 'wholesale'",
        ),
    ],
)
def test_no_candidate_wins_by_returning_rows(answer, question, empty, full):
    assert answer(question, [(empty, 0.5), (full, 0.45)]).rows == []


def test_a_close_rival_makes_an_answer_unsure(answer):
    question, sql = "name and city of customers", "SELECT name, city FROM customers"
    assert answer(question, sql).status == "answered"
    assert answer(question, [(sql, 0.5), (CUSTOMERS, 0.49)]).status == "unsure"


def test_matches_give_each_words_meaning_with_its_offsets(answer):
    question = "Total of vip orders from  porto"
    result = answer(question, f"SELECT sum(total) {JOINED} WHERE city = 'Porto'")
    assert [(question[m.start : m.end], m.kind, m.table, m.column, m.value) for m in result.matches] == [
        ("Total", "column", "orders", "total", None),
        ("vip", "nothing", None, None, None),
        ("orders", "table", "orders", None, None),
        ("porto", "value", "customers", "city", "Porto"),
    ]
    assert set(result.tables) == {"orders", "customers"}
    assert [(key.table, key.target) for key in result.joins] == [("orders", "customers")]


WORDS = ["delete", "the", "orders", "Lisbon", "not", "2024", "why", "and", "per month", *"'\"İß\x1b\n;5%"]


def test_any_text_gets_a_status_and_ordered_matches(shop):
    with sketchsql.connect(shop, model=Scripted()) as connection:

        @given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=9).map(" ".join))
        def check(text):
            question = text.replace("\0", "") + "?"
            result = connection.translate(question)
            assert (result.sql is None) == (result.status == "refused")
            assert 0 <= result.confidence <= 1
            offsets = [offset for match in result.matches for offset in (match.start, match.end)]
            assert offsets == sorted(offsets)
            assert all(question[match.start : match.end] == match.text for match in result.matches)

        check()


def test_a_guess_between_two_keys_is_unsure_and_names_them(answer):
    def units(table):
        total = q.Aggregate(q.Function.SUM, q.Column("transfers", "units"))
        return q.Select((q.Column(table, "name"), total), group_by=(q.Column(table, "warehouse_id"),))

    guessed = answer("units per warehouse", units("warehouses"), source="demo")
    assert guessed.status == "unsure"
    assert "on origin_warehouse_id, but destination_warehouse_id" in " ".join(guessed.notes)
    chosen = answer("units per destination warehouse", units("destination warehouse"), source="demo")
    assert chosen.status == "answered"


def test_a_measure_and_its_definition_are_one_reading(answer):
    hints = Hints(measures=(Definition("orders", "revenue", "sum(total)"),))
    named, spelled_out = (
        q.Select((q.Aggregate(q.Function.SUM, q.Column("orders", name)),)) for name in ("revenue", "total")
    )
    found = answer("revenue", [(named, 0.5), (spelled_out, 0.45)], hints=hints)
    assert (found.status, found.alternatives) == ("answered", ())
