"""A question that is only about the things that have any gets no zeros, and any other keeps them."""

import pytest

import sketchsql
from sketchsql.data.source import open_script
from tests.sketchsql.asking.scripted import SHOP, Scripted

JOINED = "FROM customers c JOIN orders o USING (customer_id)"
PER_CUSTOMER = f"SELECT c.name, count(*) {JOINED} GROUP BY c.customer_id"
RETURNS = """
CREATE TABLE order_returns (return_id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders);
INSERT INTO order_returns VALUES (1, 1);
"""


def ask(question, sql=PER_CUSTOMER):
    with sketchsql.connect(open_script("shop", SHOP + RETURNS), model=Scripted({question: sql})) as shop:
        return shop.ask(question)


@pytest.mark.parametrize(
    "question",
    [
        "for customers that have orders, how many each",
        "Of the customers with orders, how many does each have?",
        "For each customer who has placed an order, show the name and number of orders",
        "customers who've ordered and how many orders they have",
        "number of orders per customer, only customers with at least one order",
        "orders per customer, for those who have any",
        "order counts of customers having one or more",
        "count the orders of customers who bought something",
        "Which customers have orders, and how many each?",
        "how many orders per customer, excluding those with none",
        "orders per customer, leave out customers who have no orders",
    ],
)
def test_things_with_none_are_left_out_when_the_question_says_so(question):
    answer = ask(question)
    assert sorted(answer.rows) == [("Ada Moss", 2), ("Ben Okafor", 1)]
    assert "keeping those where number of orders is above 0" in answer.reading
    assert answer.plain_sql == ask("orders per customer").plain_sql


@pytest.mark.parametrize(
    "question",
    [
        "how many orders does each customer have",
        "list customers with their number of orders",
        "customers with order counts",
        "each customer with the total orders placed",
        "which customers have the fewest orders",
        "customers with fewer than 3 orders",
        "customers that have at most one order",
        "customers that have orders or are in retail",
        "for customers who live in a city, count orders",
        "customers who have a segment and their orders",
        "orders per customer, including those with none",
        "count orders for all customers, not just those who have orders",
        "count for customers with orders and those without",
        "orders per customer, excluding those with no city",
    ],
)
def test_things_with_none_stay_otherwise(question):
    assert ("Why Not Ltd", 0) in ask(question).rows


def test_having_rows_of_a_table_on_the_way_keeps_the_zeros_of_the_counted_one():
    sql = f"SELECT c.name, count(*) {JOINED} JOIN order_returns USING (order_id) GROUP BY c.customer_id"
    assert ("Ben Okafor", 0) in ask("for customers with orders, how many order returns each", sql).rows
    assert ask("for customers with order returns, how many each", sql).rows == [("Ada Moss", 1)]


def test_an_average_of_counts_is_over_the_things_that_have_any():
    sql = f"SELECT avg(n) FROM (SELECT count(*) AS n {JOINED} GROUP BY c.customer_id)"
    assert ask("average number of orders of customers who have orders", sql).rows == [(1.5,)]
