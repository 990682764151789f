"""What is refused for its wording, and what only looks like it."""

import pytest

REFUSED = {
    "only reads": [
        "delete all orders",
        "Delete customers in Lisbon",
        "please remove the pending orders",
        "Can you update the status of order 3 to shipped?",
        "set every total to 0",
        "mark order 3 as shipped",
        "add a new customer called Zed",
        "increase all totals by 10%",
        "DROP TABLE orders",
        "list customers; DELETE FROM orders",
        "find the pending orders and then delete them all",
        "I want to cancel order 3",
        "ship all pending orders",
        "make Ben Okafor a member",
        '"delete all orders"',
    ],
    "running total": [
        "running total of orders by month",
        "Cumulative   total per month",
        "3 month moving average of order totals",
    ],
    "the one before": [
        "month-over-month change in orders",
        "YoY orders",
        "total per month compared with the previous month",
        "order growth by quarter",
        "customers with orders in consecutive months",
    ],
    "through time": ["orders by signup cohort", "customer retention by month"],
    "bands": ["histogram of order totals", "orders by total bracket", "put orders into total buckets"],
    "statistic": ["90th percentile of order total", "top 10% of customers by total"],
    "forecast": ["forecast orders for next month", "which customers are likely to leave"],
    "explanation": ["why did orders fall in March", "should we keep customers in Porto"],
    "in full": [
        "and in Porto?",
        "what about last year",
        "break that down by city",
        "how many of those are retail",
    ],
    "sketchsql schema": [
        "what tables are there",
        "list all tables",
        "which columns does orders have",
        "describe the orders table",
        "what is the primary key of orders",
        "how are customers and orders related?",
    ],
}


@pytest.mark.parametrize(("reason", "question"), [(r, one) for r, many in REFUSED.items() for one in many])
def test_is_refused_with_its_reason_however_sure_the_model(answer, reason, question):
    refusal = answer(question, "SELECT sum(total) FROM orders")
    assert (refusal.status, refusal.sql, refusal.rows, refusal.ran) == ("refused", None, [], False)
    assert reason in refusal.notes[0]
    assert refusal.plain_sql == "SELECT SUM(total) FROM orders"


@pytest.mark.parametrize(
    "question",
    [
        "deleted customers",
        "add up the order totals",
        "create a list of customers",
        "give me a list of orders with a discount",
        "order the customers by name",
        "List the cities of customers. Remove duplicates.",
        "List the customers and sort them by name",
        "Mark Twain's orders",
        "Why Not Ltd orders",
        "customers named 'Drop Table Running Total'",
        "orders year to date",
        "total this year against the previous year",
        "which orders will ship next week",
        "show all columns of orders",
    ],
)
def test_lookalikes_are_not_refused(answer, question):
    assert answer(question, "SELECT * FROM customers JOIN orders USING (customer_id)").status != "refused"


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("average cumulative gpa of students", "SELECT avg(cumulative_gpa) FROM students"),
        ("how many students per cohort", "SELECT cohort, count(*) FROM students GROUP BY cohort"),
        ("students by tax bracket", "SELECT tax_bracket, count(*) FROM students GROUP BY tax_bracket"),
        ("students on the forecasting course", "SELECT * FROM students WHERE course = 'Forecasting'"),
        ("how many tables are there", "SELECT count(*) FROM tables"),
    ],
)
def test_a_schemas_own_words_are_excused(answer, make_database, question, sql):
    school = make_database("""
        CREATE TABLE students (
            id INTEGER PRIMARY KEY, cohort TEXT, cumulative_gpa REAL, tax_bracket TEXT, course TEXT
        );
        CREATE TABLE tables (id INTEGER PRIMARY KEY, seats INTEGER);
        INSERT INTO students VALUES (1, 'A', 3.5, 'low', 'Forecasting');
    """)
    assert answer(question, sql, source=school).status == "answered"


def test_a_wording_that_may_be_sayable_is_unsure_unless_the_model_doubts_it_too(answer):
    question, sql = "second highest order total", "SELECT max(total) FROM orders"
    unsure = answer(question, sql)
    assert unsure.status == "unsure"
    assert '"second highest"' in unsure.notes[0]
    assert answer(question, sql, answerable=0.3).status == "refused"


def test_why_may_ask_for_a_stored_reason(answer, make_database):
    source = make_database("CREATE TABLE refunds (id INTEGER PRIMARY KEY, reason TEXT)")
    assert answer("why were there refunds", "SELECT reason FROM refunds", source=source).status == "unsure"
