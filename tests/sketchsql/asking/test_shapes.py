import pytest

from sketchsql.asking.shapes import odd_shapes
from sketchsql.query import tree as q

ID, NAME = q.Column("customers", "customer_id"), q.Column("customers", "last_name")
TOTAL, WHEN = q.Column("orders", "total"), q.Column("orders", "ordered_at")
SUM = q.Aggregate(q.Function.SUM, TOTAL)
MONTH, YEAR = q.DateBucket(q.Unit.MONTH, WHEN), q.DateBucket(q.Unit.YEAR, WHEN)


def count(table):
    return q.Aggregate(q.Function.COUNT, q.Rows(table))


def named(connector, *names):
    return q.Select(
        (ID,), connector(tuple(q.Comparison(NAME, q.Comparator.EQ, q.Text(name)) for name in names))
    )


def between(low, high):
    return q.Select((WHEN,), q.Between(TOTAL, q.Number(low), q.Number(high)))


def difference(left, right):
    return q.Select((q.Arithmetic(q.Operation.SUBTRACT, left, right),))


@pytest.mark.parametrize(
    ("odd", "sound", "note"),
    [
        (q.Select((NAME, NAME)), q.Select((NAME, ID)), "same column twice"),
        (q.Select((NAME, SUM)), q.Select((NAME, q.Aggregate(q.Function.MAX, TOTAL))), "total beside"),
        (difference(TOTAL, SUM), difference(q.Number(100), SUM), "total beside"),
        (difference(SUM, SUM), difference(SUM, count("orders")), "against itself"),
        (
            q.Select((MONTH, SUM), group_by=(YEAR,)),
            q.Select((MONTH, SUM), group_by=(MONTH,)),
            "does not group by",
        ),
        (
            q.Select((NAME, count("customers")), group_by=(ID,)),
            q.Select((NAME, count("orders")), group_by=(ID,)),
            "always gives one",
        ),
        (q.Select((q.Aggregate(q.Function.SUM, WHEN),)), q.Select((SUM,)), "adds up dates"),
        (
            q.Select((q.Arithmetic(q.Operation.MULTIPLY, TOTAL, WHEN),)),
            q.Select((q.Arithmetic(q.Operation.ADD, WHEN, q.Number(3)),)),
            "multiplies or divides a date",
        ),
        (
            q.Select((SUM,), group_by=(q.Column("products", "name"),)),
            q.Select((SUM,), group_by=(q.Column("cities", "name"),)),
            "several groups through order_items",
        ),
        (named(q.And, "Ito", "Berg"), named(q.Or, "Ito", "Berg"), "two values"),
        (
            q.Select((SUM,), order_by=(q.SortKey(WHEN),)),
            q.Select((TOTAL,), order_by=(q.SortKey(WHEN),)),
            "only one row",
        ),
        (between(10, 1), between(1, 10), "ends before it starts"),
        (q.Select((NAME,), q.Missing(ID)), q.Select((ID,), q.Missing(NAME)), "their own key"),
        (q.Select((SUM,), group_by=(TOTAL,)), q.Select((SUM,), group_by=(WHEN,)), "share one total"),
        (
            q.Select((WHEN, SUM), group_by=(ID,)),
            q.Select((NAME, SUM), group_by=(q.Column("orders", "customer_id"),)),
            "differs from row to row",
        ),
    ],
)
def test_a_query_that_nobody_could_mean_is_told_from_its_sound_twin(demo_context, odd, sound, note):
    (doubt,) = odd_shapes(odd, demo_context.graph)
    assert note in doubt.note
    assert not list(odd_shapes(sound, demo_context.graph))
