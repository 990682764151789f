import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.data.names import singular, split_identifier


@pytest.mark.parametrize(
    ("name", "words"),
    {
        "InvoiceLineId": "invoice line id",
        "HTTPStatus": "http status",
        "userIDs": "user ids",
        "address2": "address 2",
        "Order #": "order number",
        "stuid": "student id",
        "COUNTRYCODE": "country code",
        "dateofbirth": "date of birth",
        "createdat": "created at",
        "widgetname": "widget name",
        "cust_no": "customer number",
        "no_show": "no show",
        "no_of_items": "number of items",
        "TXN_AMT": "transaction amount",
        "min_qty": "minimum quantity",
        "duration_min": "duration min",
        "LName": "last name",
        "depts": "departments",
        "lens_id": "lens id",
        "password": "password",
        "departed": "departed",
        "liquid": "liquid",
        "ÉtatCivil": "état civil",
        "顧客名": "顧客名",
    }.items(),
)
def test_split(name, words):
    assert split_identifier(name) == tuple(words.split())


@given(st.text(min_size=1))
def test_every_name_has_a_word(name):
    words = split_identifier(name)
    assert words and all(words)


def test_singular():
    plurals = "cities movies addresses statuses boxes people salesmen sales houses status series analysis"
    singulars = "city movie address status box person salesman sale house status series analysis"
    assert [singular(word) for word in plurals.split()] == singulars.split()
