from dataclasses import replace

import pytest

from sketchsql.context import Context
from sketchsql.data.hints import Hints
from sketchsql.data.schema import Column, Schema, Table
from sketchsql.data.source import open_script
from sketchsql.data.sources.schema_only import SchemaOnly
from sketchsql.linking.links import NameMatch
from sketchsql.linking.tokens import tokenize
from sketchsql.linking.typos import corrections
from sketchsql.query import tree as q

EXACT, PARTIAL = NameMatch.EXACT, NameMatch.PARTIAL


def links_to(linking, target):
    words = [token.text for token in linking.tokens]
    return {" ".join(words[n.start : n.end]): n.match for n in linking.names if n.target == target}


@pytest.mark.parametrize(
    ("question", "tokens"),
    [
        ("O'Brien's orders didn't ship", "O'Brien 's orders did n't ship"),
        ("over $1,200.50, or 5k?", "over $ 1,200.50 , or 5k ?"),
        ("on 2024-03-05 in 2010-2014", "on 2024-03-05 in 2010 - 2014"),
        ("C++ or A- in the U.S.", "C++ or A- in the U.S."),
    ],
)
def test_tokens(question, tokens):
    assert [token.text for token in tokenize(question)] == tokens.split()


@pytest.mark.parametrize(
    ("question", "target", "expected"),
    [
        ("each customer", q.Rows("customers"), {"customer": EXACT}),
        ("best rated", q.Column("products", "rating"), {"rated": EXACT}),
        ("shipped late", q.Column("orders", "ship_date"), {"shipped": PARTIAL}),
        ("their date of birth", q.Column("customers", "birth_date"), {"date of birth": EXACT}),
        ("born early", q.Column("customers", "birth_date"), {"born": PARTIAL}),
        ("all names", q.Column("products", "product_name"), {"names": EXACT}),
        ("by surname", q.Column("customers", "last_name"), {"surname": EXACT}),
        ("their family names", q.Column("customers", "last_name"), {"family names": EXACT}),
        ("by firstname", q.Column("customers", "first_name"), {"firstname": EXACT}),
        ("show launch_year", q.Column("products", "launch_year"), {"launch_year": EXACT}),
        ("by catgeory", q.Column("products", "category"), {"catgeory": EXACT}),
        ("by county", q.Column("customers", "country"), {}),
        ("name of the manager", q.Column("manager", "name"), {"name of the manager": EXACT}),
        ("unrated products", q.Column("products", "rating"), {"unrated": PARTIAL}),
        ("sales last month", q.Column("customers", "last_name"), {}),
    ],
)
def test_name_links(link, question, target, expected):
    assert links_to(link(question), target) == expected


def test_overlapping_links_are_all_kept(link):
    linking = link("product name")
    assert links_to(linking, q.Rows("products")) == {"product": EXACT}
    assert links_to(linking, q.Column("products", "product_name")) == {"product name": EXACT}
    assert links_to(linking, q.Column("employees", "name")) == {"name": EXACT}


def test_stop_words_alone_never_link(today):
    context = Context(open_script("x", 'CREATE TABLE trips ("from" TEXT, date_of_travel TEXT, is_in TEXT)'))
    assert context.linker.link("is it from one of those in there", today).names == ()


@pytest.mark.parametrize(
    ("question", "column", "expected"),
    [
        ("loads over 15kg", "weight", {"15kg": PARTIAL}),
        ("the shallowest well", "depth", {"shallowest": PARTIAL}),
        ("by revolutions per minute", "rpm", {"revolutions per minute": EXACT}),
        ("a good example", "age", {}),
    ],
)
def test_units_adjectives_and_acronyms(today, question, column, expected):
    context = Context(open_script("x", "CREATE TABLE rigs (weight REAL, depth REAL, rpm REAL, age REAL)"))
    assert links_to(context.linker.link(question, today), q.Column("rigs", column)) == expected


def test_synonyms_from_hints(shop_script, today):
    hints = Hints(
        table_synonyms={"customers": ("patrons",)}, column_synonyms={("orders", "amount"): ("net takings",)}
    )
    linking = Context(open_script("shop", shop_script), hints).linker.link("net takings per patron", today)
    assert links_to(linking, q.Rows("customers")) == {"patron": EXACT}
    assert links_to(linking, q.Column("orders", "amount")) == {"net takings": EXACT}


@pytest.mark.parametrize(("use_labels", "words"), [(False, ("xq",)), (True, ("wing", "span"))])
def test_labels_count_only_when_asked_for(today, use_labels, words):
    table = Table("birds", (replace(Column("xq"), label="wing span"),))
    linker = Context(SchemaOnly(Schema("zoo", (table,))), use_labels=use_labels).linker
    assert linker.words(q.Column("birds", "xq")) == words
    assert bool(linker.link("wing span", today).names) == use_labels


@pytest.mark.parametrize(("typed", "meant"), [("morroco", ["morocco"]), ("moracca", [])])
def test_doubling_the_wrong_letter_is_one_slip(typed, meant):
    assert corrections(typed, ["morocco"]) == meant
