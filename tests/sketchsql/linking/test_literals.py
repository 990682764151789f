from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.context import Context
from sketchsql.data.errors import InputError
from sketchsql.data.hints import Hints
from sketchsql.data.schema import Column, Schema, Table
from sketchsql.data.source import open_script
from sketchsql.data.sources.schema_only import SchemaOnly
from sketchsql.linking.gold import gold_literals, points_at, restate_periods
from sketchsql.linking.linker import MAX_QUESTION_CHARACTERS, MAX_TABLES
from sketchsql.linking.links import Cell, CellMatch, LiteralKind
from sketchsql.query import tree as q

EXACT, FUZZY, PARTIAL = CellMatch.EXACT, CellMatch.FUZZY, CellMatch.PARTIAL


def column(name):
    return q.Column(*name.split("."))


def test_the_constants_come_first(link, today):
    values = [candidate.value for candidate in link("5 books").candidates[:6]]
    assert values == [
        q.Number(0),
        q.Number(1),
        q.Number(100),
        q.Flag(True),
        q.Flag(False),
        q.Period(today, today),
    ]


@pytest.mark.parametrize(
    ("words", "name", "stored", "match"),
    [
        ("sao paulo", "customers.city", "São Paulo", EXACT),
        ("OBrien", "customers.last_name", "O'Brien", EXACT),
        ("o’brien", "customers.last_name", "O'Brien", EXACT),
        ("home and garden", "products.category", "Home & Garden", EXACT),
        ("c++ primer", "products.product_name", "C++ Primer", EXACT),
        ("C primer", "products.product_name", "C Primer", EXACT),
        ("A-", "products.grade", "A-", EXACT),
        ("Anna Li", "manager.name", "Anna Li", EXACT),
        ("book", "products.category", "Books", FUZZY),
        ("Manchestre", "customers.city", "Manchester", FUZZY),
        ("priya ramen", "employees.name", None, None),
        ("Priya Ramen", "employees.name", "Priya Raman", FUZZY),
        ("french", "customers.country", "France", FUZZY),
        ("women", "customers.sex", "F", FUZZY),
        ("pending", "orders.status", "PEND", FUZZY),
        ("blue teapots", "products.product_name", "The Blue Teapot", PARTIAL),
        ("primer", "products.product_name", "primer", PARTIAL),
        ("hunter2", "customers.password", None, None),
    ],
)
def test_cells(found, words, name, stored, match):
    candidate = found(f"show those with {words} please", LiteralKind.CELL).get(words)
    assert (candidate and candidate.cells.get(column(name))) == (stored and Cell(q.Text(stored), match))


def test_an_article_is_not_a_grade(found):
    assert found("is there a product", LiteralKind.CELL) == {}
    assert column("products.grade") in found("products with grade a", LiteralKind.CELL)["a"].cells


@pytest.mark.parametrize(
    ("prefix", "cells"),
    [
        ("sao p", ["São Paulo"]),
        ("books", ["Books"]),
        ("anna", ["Ann Ali", "Anna Li"]),
        ("hunt", []),
        ("", []),
    ],
)
def test_completion(shop, prefix, cells):
    assert shop.linker.values_starting_with(prefix, 5) == cells


def test_value_synonyms(shop_script, today):
    hints = Hints(value_synonyms={("Orders", "Status"): {"PEND": ("on hold",)}})
    linking = Context(open_script("shop", shop_script), hints).linker.link("orders on hold", today)
    assert q.Text("PEND") in [
        candidate.value_for(column("orders.status")) for candidate in linking.candidates
    ]


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("5k", 5_000),
        ("$1,200", 1_200),
        ("1.5 million", 1_500_000),
        ("€2.3m", 2_300_000),
        ("twice", 2),
        ("a dozen", 12),
        ("two dozen", 24),
        ("half a million", 500_000),
        ("twenty-one", 21),
        ("three hundred and five", 305),
        ("two million five hundred thousand", 2_500_000),
        ("third", 3),
        ("22nd", 22),
        ("-4.5", -4.5),
        ("10 per cent", 10),
    ],
)
def test_numbers(found, words, value):
    numbers = found(f"more than {words} of them", LiteralKind.NUMBER)
    assert {text: candidate.value for text, candidate in numbers.items()} == {words: q.Number(value)}


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("towers taller than 300m", 300),
        ("towers above 300m", 300),
        ("a cost over 3m", 3_000_000),
        ("the height of those over $3m", 3_000_000),
    ],
)
def test_an_m_means_metres_beside_a_length(today, question, value):
    context = Context(open_script("x", "CREATE TABLE towers (name TEXT, height REAL, cost REAL)"))
    candidates = context.linker.link(question, today).candidates
    assert [c.value.value for c in candidates if c.kind is LiteralKind.NUMBER] == [value]


def test_a_title_or_half_a_code_is_no_value(link):
    texts = {candidate.value for candidate in link("codes from B12.4 seen by Dr. Okafor").candidates}
    assert {q.Text("B12.4"), q.Text("Okafor")} <= texts
    assert texts.isdisjoint({q.Text("B12"), q.Text("Dr")})


@pytest.mark.parametrize("question", ["between one hundred and two hundred", "100-200", "100, 200."])
def test_two_numbers_stay_two(found, question):
    assert [c.value.value for c in found(question, LiteralKind.NUMBER).values()] == [100, 200]


@given(st.integers(0, 10**12))
def test_any_number_with_separators(found, number):
    assert [c.value.value for c in found(f"above {number:,}.", LiteralKind.NUMBER).values()] == [number]


def test_a_percentage_follows_the_columns_range(found):
    candidate = found("at 10%", LiteralKind.NUMBER)["10%"]
    assert candidate.value_for(column("products.discount")) == q.Number(0.1)
    assert candidate.value_for(column("products.markup")) == q.Number(10)


def test_numbers_link_to_cells_but_not_to_ids(found):
    numbers = found("2014 or 7 or 01234", LiteralKind.NUMBER)
    assert list(numbers["2014"].cells) == [column("products.launch_year")]
    assert not numbers["7"].cells
    assert numbers["01234"].value_for(column("customers.zip_code")) == q.Text("01234")


def test_quoted_text(found):
    quoted = found("""customers' names like 'Rock 'n' or "to be, or not" or 'it's'""", LiteralKind.QUOTED)
    assert {"to be, or not", "it's"} <= quoted.keys()


def test_spans(found):
    spans = found("who in the Royal Bank of the North Sea Region wrote to j.b@c.org?", LiteralKind.SPAN)
    assert {"Royal Bank of the North Sea Region", "j.b@c.org", "wrote"} <= spans.keys()
    assert not any(text.startswith(("in ", "the ")) or text.endswith((" to", "?")) for text in spans)


FRAGMENTS = "last next between and to of March may Q4 1st 31 0 99999 9999-99-99 2024 years ago ' - % a half"


@given(
    st.one_of(st.text(max_size=60), st.lists(st.sampled_from(FRAGMENTS.split()), max_size=12).map(" ".join))
)
def test_any_text_gives_well_formed_links(link, question):
    linking = link(question)
    assert all(question[token.start : token.end] == token.text for token in linking.tokens)
    assert all(0 <= x.start < x.end <= len(linking.tokens) for x in (*linking.names, *linking.candidates[6:]))
    places = [(c.start, c.end, c.kind) for c in linking.candidates[6:]]
    assert len(places) == len(set(places))
    assert all(c.value.first <= c.value.last for c in linking.candidates if c.kind is LiteralKind.PERIOD)


def test_limits(link):
    with pytest.raises(InputError, match="1,001 characters; the limit is 1,000"):
        link("x" * (MAX_QUESTION_CHARACTERS + 1))
    tables = tuple(Table(f"t{number}", (Column("x"),)) for number in range(MAX_TABLES + 1))
    with pytest.raises(InputError, match="10,001 tables"):
        Context(SchemaOnly(Schema("huge", tables)))


def test_points_at(found):
    french = found("french people", LiteralKind.CELL)["french"]
    assert points_at(french, column("customers.country"), q.Text("FRANCE"))
    assert not points_at(french, column("customers.city"), q.Text("France"))
    one = found("1", LiteralKind.NUMBER)["1"]
    assert points_at(one, None, q.Number(1.0))
    assert not points_at(one, None, q.Flag(True))


def test_gold_dates_are_restated_in_the_questions_terms(link):
    def shipped(comparator, first, last):
        return q.Select(
            (q.Rows("orders"),), q.Comparison(column("orders.ship_date"), comparator, q.Period(first, last))
        )

    gold = shipped(q.Comparator.GE, date(2024, 1, 1), date(2024, 1, 1))
    year = date(2023, 1, 1), date(2023, 12, 31)
    restated = restate_periods(gold, link("shipped after 2023"))
    assert restated == shipped(q.Comparator.GT, *year)
    assert list(gold_literals(restated)) == [("value", column("orders.ship_date"), q.Period(*year))]
    assert restate_periods(gold, link("shipped after 2021")) == gold
