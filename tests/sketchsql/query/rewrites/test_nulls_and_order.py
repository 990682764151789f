"""Missing values, ties, division and order."""

import pytest

from sketchsql.query import tree as q
from tests.sketchsql.query.shorthand import (
    calculate,
    column,
    compare,
    count,
    down,
    highest,
    lowest,
    select,
    total,
    up,
)


def test_without_any_survives_a_null_key_on_either_side(choirs):
    assert choirs.values(select("choirs.choir_id", where=q.Not(q.Related("choirs", "concerts")))) == [2, 4]
    assert choirs.values(select("concerts.concert_id", where=q.Not(q.Related("concerts", "gifts")))) == [4, 5]


def test_not_among_survives_a_null_member(choirs):
    where = q.Not(q.InQuery(column("concerts.tickets"), select("singers.age")))
    assert choirs.values(select("concerts.tickets", where=where)) == [0, 5, 10, 20]


def test_the_lowest_is_never_missing_and_keeps_its_ties(choirs):
    assert choirs.values(select("singers.name", order=[up("singers.age")], limit=1)) == ["Ada", "Bo"]
    assert choirs.values(select("singers.name", order=[down("singers.age")], limit=9)) == ["Ada", "Bo", "Di"]


def test_a_longer_list_has_the_length_asked_for(choirs):
    assert choirs.rows(select("singers.age", order=[down("singers.age")], limit=2)) == [(45,), (30,)]


@pytest.mark.parametrize(("direction", "ages"), [(up, [30, 45, None]), (down, [45, 30, None])])
@pytest.mark.parametrize("distinct", [False, True])
def test_missing_values_sort_last(choirs, direction, ages, distinct):
    rows = choirs.rows(select("singers.age", order=[direction("singers.age")], distinct=distinct))
    assert list(dict.fromkeys(age for (age,) in rows)) == ages


def test_the_top_of_each_group(choirs):
    query = select(
        "concerts.kind",
        "concerts.tickets",
        order=[down("concerts.tickets")],
        limit=q.Limit(2, column("concerts.kind")),
    )
    assert choirs.rows(query) == [("carols", 30), ("carols", 0), ("gala", 20), ("gala", 10)]


def test_different_values_can_be_sorted_by_another(choirs):
    assert choirs.rows(select("concerts.kind", order=[down("concerts.tickets")], distinct=True)) == [
        ("carols",),
        ("gala",),
    ]


def test_a_name_beside_a_maximum_is_of_the_rows_that_have_it(choirs):
    assert sorted(choirs.rows(select("singers.name", lowest("singers.age")))) == [("Ada", 30), ("Bo", 30)]
    query = select("concerts.kind", "concerts.concert_id", highest("concerts.tickets"), per=["concerts.kind"])
    assert choirs.rows(query) == [("carols", 3, 30), ("gala", 2, 20)]


def test_blank_text_is_missing(choirs):
    missing = q.Missing(column("singers.email"))
    assert choirs.values(select("singers.name", where=missing)) == ["Bo", "Cy"]
    assert choirs.values(select("singers.name", where=q.Not(missing))) == ["Ada", "Di"]


def test_a_subquery_with_several_values_is_compared_with_all(choirs):
    galas = select("concerts.tickets", where=compare("concerts.kind", "=", "gala"))
    assert choirs.values(select("concerts.tickets", where=compare("concerts.tickets", ">", galas))) == [30]
    assert choirs.values(select("concerts.tickets", where=compare("concerts.tickets", "=", galas))) == [
        5,
        10,
        20,
    ]


def test_division_keeps_fractions_and_survives_zero(choirs):
    assert choirs.values(select(calculate(3, "/", "concerts.tickets"))) == [0.1, 0.15, 0.3, 0.6, None]


def test_a_difference_with_nothing_on_one_side(choirs):
    gala, opera = (
        total("concerts.tickets", where=compare("concerts.kind", "=", kind)) for kind in ("gala", "opera")
    )
    assert choirs.rows(select(calculate(gala, "-", opera))) == [(35,)]
    net = calculate(total("concerts.tickets"), "-", total("gifts.amount"))
    assert choirs.values(select(net, per=["choirs.choir_id"])) == [-8, 0, 5, 50]


def test_a_chain_of_set_operations_runs_from_the_left(choirs):
    one, two, three = (select("towns.town_id", where=compare("towns.town_id", "=", n)) for n in (1, 2, 3))
    query = q.Compound(q.SetOperator.UNION, one, q.Compound(q.SetOperator.INTERSECT, two, two))
    assert choirs.values(query) == [2]
    ordered = select("towns.town_id", where=three.where, order=[down("towns.town_id")])
    assert choirs.rows(q.Compound(q.SetOperator.UNION, one, ordered)) == [(3,), (1,)]


def test_aggregates_over_the_rows_of_another_query(choirs):
    per_choir = select("choirs.name", count("concerts"), per=["choirs.name"])
    functions = (q.Function.COUNT, q.Function.AVG, q.Function.MEDIAN, q.Function.MAX)
    assert choirs.rows(q.Summary(functions, per_choir)) == [(4, 1, 0.5, 3)]


def test_a_count_equal_to_the_highest_count(choirs):
    concerts = count("concerts")
    most = select(concerts, per=["concerts.kind"], order=[down(concerts)], limit=1)
    assert choirs.values(select("concerts.kind", having=compare(concerts, "=", most))) == ["gala"]


def test_the_highest_ratio(choirs):
    ratio = calculate("choirs.budget", "/", count("concerts"))
    assert choirs.values(
        select("choirs.choir_id", per=["choirs.choir_id"], order=[down(ratio)], limit=1)
    ) == [3]


def test_rows_are_listed_from_the_groups_that_pass(choirs):
    singers = count("singers")
    assert choirs.values(select("singers.name", per=["singers.age"], having=compare(singers, ">", 1))) == [
        "Ada",
        "Bo",
    ]
    assert choirs.values(select("singers.name", per=["singers.age"], order=[down(singers)], limit=1)) == [
        "Ada",
        "Bo",
    ]


def test_a_count_among_the_values_of_a_subquery(choirs):
    among = q.InQuery(count("concerts"), select("choirs.conductor_id"))
    assert choirs.values(select("concerts.kind", having=among)) == ["carols"]
