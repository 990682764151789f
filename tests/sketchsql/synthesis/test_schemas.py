from hypothesis import given, settings
from hypothesis import strategies as st

from sketchsql.join import complete_schema
from sketchsql.synthesis.blueprints import blueprints
from sketchsql.synthesis.house_style import HouseStyle
from sketchsql.synthesis.schemas import build_business, business_databases, unaided

EVERY = (*blueprints(), *blueprints(held_out=True))
BY_NAME = {blueprint.name: blueprint for blueprint in EVERY}


def test_held_out_businesses_are_not_trained_on():
    held_out = {database.schema.name for database, _ in business_databases(held_out=True)}
    assert held_out
    assert held_out.isdisjoint(blueprint.name for blueprint in blueprints())


def test_a_seed_fixes_names_and_rows():
    first, again, other = (build_business(BY_NAME["hotel"], seed) for seed in (1, 1, 2))
    assert first.database.version() == again.database.version()
    assert first.database.version() != other.database.version()


def test_seeds_give_many_namings():
    schemas = (build_business(BY_NAME["bank"], seed).database.schema for seed in range(12))
    assert len({frozenset((t.name, c.name) for t, c in schema.columns()) for schema in schemas}) >= 10


def test_house_style_names():
    lines, products = (BY_NAME["wholesale"].tables[name] for name in ("order_lines", "products"))
    pascal = HouseStyle(case="Pascal", singular_tables=True, named_primary_keys=True, named_labels=True)
    assert pascal.table_name(lines) == "OrderLine"
    assert pascal.column_name(lines, "id") == "OrderLineId"
    assert pascal.column_name(products, "name") == "ProductName"
    terse = HouseStyle(case="UPPER", table_prefix="tbl", abbreviated=True)
    assert terse.table_name(lines) == "TBL_ORDER_LINES"
    assert terse.column_name(lines, "quantity") == "QTY"


def test_synonyms_are_on_the_schema_and_not_in_the_hints():
    business = build_business(BY_NAME["crm"], 0)
    deals = business.blueprint.tables["deals"]
    table = business.database.schema.table(business.style.table_name(deals))
    assert "opportunities" in table.synonyms
    assert "worth" in table.column(business.style.column_name(deals, "value")).synonyms
    assert not business.hints.table_synonyms
    assert [(measure.table, measure.name) for measure in business.hints.measures] == [
        (table.name, "weighted pipeline")
    ]


def test_unaided_hides_the_synonyms_and_leaves_the_business_as_it_was():
    business = build_business(BY_NAME["crm"], 0)
    schema = unaided(business.database, business.hints).database.schema
    assert not any(table.synonyms or column.synonyms for table, column in schema.columns())
    assert any(table.synonyms for table in business.database.schema.tables)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.sampled_from(EVERY), st.integers(0, 10_000))
def test_tables_have_rows_and_every_key_is_found_and_holds(blueprint, seed):
    business = build_business(blueprint, seed)
    database, style = business.database, business.style
    schema = complete_schema(database, business.hints)
    keys = {(key.table, *key.columns, key.target) for key in schema.foreign_keys}
    for plan in blueprint.tables.values():
        table = style.table_name(plan)
        assert database.run(f'SELECT count(*) FROM "{table}"').rows == [(plan.row_count,)]
        for column in (column for column in plan.columns.values() if column.kind == "key"):
            target_plan = blueprint.tables[column.arguments[0]]
            name, target = style.column_name(plan, column.name), style.table_name(target_plan)
            assert (table, name, target) in keys
            ids = f'SELECT "{style.column_name(target_plan, "id")}" FROM "{target}"'
            assert not database.run(f'SELECT 1 FROM "{table}" WHERE "{name}" NOT IN ({ids})').rows
