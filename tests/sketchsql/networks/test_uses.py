from datetime import date

from sketchsql.heads.scene import Scene
from sketchsql.networks.uses import Use, uses
from sketchsql.query import tree as q
from sketchsql.query.reader import read_sql


def test_each_item_has_the_uses_of_the_clauses_that_hold_it(demo_context):
    sql = """SELECT last_name FROM customers
        WHERE customer_id IN (SELECT customer_id FROM orders WHERE total > 5) ORDER BY first_name"""
    scene = Scene.narrowed(demo_context.linker.link("orders", date(2026, 6, 15)), demo_context, 200)
    found = uses(read_sql(sql, demo_context.graph), scene)
    by_item = {item: {use for use in Use if row[use]} for item, row in zip(scene.items, found, strict=True)}
    assert {item: kinds for item, kinds in by_item.items() if kinds} == {
        q.Rows("customers"): {Use.ANY, Use.SHOWN, Use.SORTED},
        q.Column("customers", "last_name"): {Use.ANY, Use.SHOWN},
        q.Column("customers", "first_name"): {Use.ANY, Use.SORTED},
        q.Rows("orders"): {Use.ANY, Use.TESTED},
        q.Column("orders", "total"): {Use.ANY, Use.TESTED},
    }
