"""Joins neither multiply nor lose rows."""

from sketchsql.query import tree as q
from tests.sketchsql.query.shorthand import (
    average,
    column,
    compare,
    count,
    median,
    percent,
    select,
    total,
    up,
)

GALA = compare("concerts.kind", "=", "gala")
CONCERTS = count("concerts")


def test_a_parent_is_added_once_however_many_children_match(choirs):
    query = select(total("choirs.budget"), average("choirs.budget"), count("choirs"), where=GALA)
    assert choirs.rows(query) == [(140, 70, 2)]


def test_parents_with_equal_values_are_both_added(choirs):
    assert choirs.rows(select(total("choirs.budget"), tables=("gifts",))) == [(200,)]


def test_a_parent_is_added_once_in_each_group_of_its_children(choirs):
    query = select(
        "concerts.kind", total("choirs.budget"), per=["concerts.kind"], order=[up("concerts.kind")]
    )
    assert choirs.rows(query) == [("carols", 100), ("gala", 140)]


def test_two_child_tables_neither_multiply_nor_limit_each_other(choirs):
    figures = total("concerts.tickets"), average("concerts.tickets"), count("gifts"), total("gifts.amount")
    query = select("choirs.choir_id", *figures, per=["choirs.choir_id"], order=[up("choirs.choir_id")])
    assert choirs.rows(query) == [
        (1, 60, 20, 2, 10),
        (2, None, None, 1, 8),
        (3, 5, 5, 0, None),
        (4, None, None, 0, None),
    ]
    assert choirs.sql(query).count("GROUP BY") == 3, "each child is aggregated before the join"


def test_each_child_table_keeps_its_own_condition(choirs):
    where = q.And((GALA, compare("gifts.amount", ">", 5)))
    query = select(
        "towns.name", total("concerts.tickets"), total("gifts.amount"), where=where, per=["towns.name"]
    )
    assert sorted(choirs.rows(query)) == [("Eastby", 30, 8), ("Norham", 5, None), ("Westle", None, None)]
    assert choirs.rows(select(total("concerts.tickets"), total("gifts.amount"), where=where)) == [(35, 8)]


def test_twin_rows_of_a_table_with_no_key_both_count(choirs):
    query = select("concerts.kind", total("gifts.amount"), median("gifts.amount"), per=["concerts.kind"])
    assert sorted(choirs.rows(query)) == [("carols", 10, 5), ("gala", 10, 5)]


def test_totals_of_two_tables_cover_all_their_rows(choirs):
    assert choirs.rows(select(count("choirs"), CONCERTS, count("towns"))) == [(4, 5, 3)]


def test_a_listing_does_not_repeat_a_row_for_each_match(choirs):
    assert choirs.values(select("choirs.name", where=GALA)) == ["Echo", "Lark"]
    either = q.Or((GALA, compare("choirs.budget", "<", 10)))
    assert choirs.values(select("choirs.name", where=either)) == ["Echo", "Lark", "Wren"]


def test_a_listing_keeps_rows_whose_key_is_empty(choirs):
    assert ("Wren", None) in choirs.rows(select("towns.name", "choirs.name")) + choirs.rows(
        select("choirs.name", "towns.name")
    )
    assert len(choirs.rows(select("towns.name", "choirs.name"))) == 4
    assert choirs.values(select("choirs.name", where=q.Missing(column("towns.name")))) == ["Wren"]


def test_counts_per_thing_include_things_with_none_and_keep_namesakes_apart(choirs):
    query = select("choirs.name", CONCERTS, per=["choirs.name"], where=GALA)
    assert sorted(choirs.rows(query)) == [("Echo", 0), ("Echo", 2), ("Lark", 1), ("Wren", 0)]


def test_counts_may_be_of_only_the_things_that_have_any(choirs):
    galas = select("choirs.name", CONCERTS, per=["choirs.name"], where=GALA, tables=("concerts",))
    assert sorted(choirs.rows(galas)) == [("Echo", 2), ("Lark", 1)]
    both = select("choirs.choir_id", CONCERTS, count("gifts"), per=["choirs.choir_id"], tables=("concerts",))
    assert sorted(choirs.rows(both)) == [(1, 3, 2), (3, 1, 0)]


def test_the_fewest_may_be_none(choirs):
    assert choirs.values(select("choirs.name", per=["concerts.choir_id"], order=[up(CONCERTS)], limit=1)) == [
        "Echo",
        "Wren",
    ]
    assert choirs.values(
        select("towns.name", per=["towns.name"], having=compare(CONCERTS, "<", 2), where=GALA)
    ) == ["Norham", "Westle"]


def test_counts_per_role_leave_out_rows_that_do_not_play_it(choirs):
    by_conductor = select("singers.name", count("choirs"), per=["singers.name"])
    assert sorted(choirs.rows(by_conductor)) == [("Ada", 2), ("Bo", 1)]
    assert choirs.rows(select("mentor.name", count("singers"), per=["mentor.name"])) == [("Ada", 2)]


def test_grouping_a_table_by_its_own_name_finds_the_namesakes(choirs):
    query = select("choirs.name", per=["choirs.name"], having=compare(count("choirs"), ">", 1))
    assert choirs.values(query) == ["Echo"]


def test_a_namesake_does_not_remove_a_thing_from_an_exception(choirs):
    query = q.Compound(
        q.SetOperator.EXCEPT, select("choirs.name"), select("choirs.name", tables=("concerts",))
    )
    assert choirs.values(query) == ["Echo", "Wren"]


def test_a_role_alone_holds_only_its_players(choirs):
    assert choirs.values(select("mentor.name")) == ["Ada"]


def test_those_who_do_not_play_a_role_are_found(choirs):
    others = ["Bo", "Cy", "Di"]
    assert choirs.values(select("mentor.name", where=q.Not(q.Related("mentor", "singers")))) == others
    mentors = select("mentor.name", tables=("singers",))
    assert choirs.values(q.Compound(q.SetOperator.EXCEPT, select("mentor.name"), mentors)) == others


def test_two_keys_to_one_table_join_it_twice(choirs):
    query = select(
        "start town.name", "end town.name", count("tours"), per=["start town.name", "end town.name"]
    )
    assert sorted(choirs.rows(query)) == [("Eastby", "Norham", 2), ("Norham", "Westle", 1)]


def test_a_self_reference_runs_in_the_direction_asked(choirs):
    assert choirs.values(select("mentor.name", where=compare("singers.name", "=", "Bo"))) == ["Ada"]
    assert choirs.values(select("singers.name", where=compare("mentor.name", "=", "Ada"))) == ["Bo", "Cy"]


def test_a_made_up_row_is_not_a_child_with_a_missing_value(choirs):
    unsold = count("choirs", where=q.Missing(column("concerts.tickets")))
    assert choirs.rows(select(unsold, count("choirs"))) == [(0, 4)]


def test_a_share_is_of_all_groups_whichever_are_shown(choirs):
    share = percent(total("concerts.tickets"), total("concerts.tickets", overall=True))
    query = select("concerts.kind", share, per=["concerts.kind"], having=compare(CONCERTS, ">", 2))
    assert choirs.rows(query) == [("gala", round(100 * 35 / 65, 5))]


def test_a_composite_key_joins_on_all_its_columns(random_shops):
    rows = random_shops.rows(select("refunds.refund_id", "sale_lines.quantity"))
    assert sorted(refund for refund, _ in rows) == list(range(1, 11))
