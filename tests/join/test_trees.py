import os
import subprocess
import sys
from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchsql.data.errors import InputError
from sketchsql.data.schema import Column, ForeignKey, Schema, Table
from sketchsql.data.source import open_script
from sketchsql.join import KeyGraph, NoJoinPath, complete_schema, from_clause
from sketchsql.join.graph import METHODS
from sketchsql.join.roles import with_roles


def schema_of(names, pairs, inferred=(), unique=False):
    """Each pair is a key from its first table to its second."""
    keys = [ForeignKey(a, (f"link{n}",), b, ("id",), (a, b) in inferred) for n, (a, b) in enumerate(pairs)]
    tables = [
        Table(
            name,
            (Column("id"), *(Column(k.columns[0], unique=unique) for k in keys if k.table == name)),
            ("id",),
        )
        for name in names
    ]
    return Schema("test", tuple(tables), tuple(keys))


@st.composite
def key_layouts(draw):
    names = [f"t{n}" for n in range(draw(st.integers(2, 8)))]
    table = st.sampled_from(names)
    return names, draw(st.lists(st.tuples(table, table), min_size=len(names), max_size=14))


def connected_terminals(data, graph):
    names = [table.name for table in graph.schema.tables]
    component = graph.component(data.draw(st.sampled_from(names)))
    reachable = [name for name in names if graph.component(name) == component]
    return data.draw(
        st.lists(st.sampled_from(reachable), min_size=min(3, len(reachable)), max_size=5, unique=True)
    )


def fewest_joins(pairs, names, terminals):
    network = nx.Graph(pairs)
    network.add_nodes_from(names)
    others = [name for name in names if name not in terminals]
    subsets = (extra for size in range(len(others) + 1) for extra in combinations(others, size))
    return next(
        len(terminals) + len(s) - 1 for s in subsets if nx.is_connected(network.subgraph({*terminals, *s}))
    )


@settings(max_examples=150)
@given(key_layouts(), st.sampled_from(METHODS), st.data())
def test_a_tree_holds_its_terminals_and_nothing_idle(layout, method, data):
    graph = KeyGraph(with_roles(schema_of(*layout)))
    terminals = connected_terminals(data, graph)
    tree = graph.join_tree(terminals, method)

    assert tree.root == terminals[0]
    assert len(set(tree.tables)) == len(tree.tables)
    assert all(step.parent in tree.tables[: n + 1] for n, step in enumerate(tree.steps))
    parents = {step.parent for step in tree.steps}
    assert set(terminals) <= set(tree.tables) <= {*terminals, *parents}
    assert all(name in terminals for name in tree.tables if graph.schema.table(name).role_of)


@settings(max_examples=150)
@given(key_layouts(), st.data())
def test_steiner_keeps_its_guarantee_against_brute_force(layout, data):
    # One-to-one keys share no lookup, so every join costs the same.
    names, pairs = layout
    graph = KeyGraph(schema_of(names, pairs, unique=True))
    terminals = connected_terminals(data, graph)
    fewest = fewest_joins(pairs, names, terminals)
    assert fewest <= len(graph.join_tree(terminals).steps) <= max(1, 2 - 2 / len(terminals)) * fewest + 1e-9


@given(key_layouts(), st.data())
def test_breadth_first_reaches_each_terminal_by_a_shortest_path(layout, data):
    names, pairs = layout
    graph = KeyGraph(schema_of(names, pairs))
    first, *others = connected_terminals(data, graph)
    tree = graph.join_tree([first, *others], "bfs")
    for other in others:
        assert len(tree.path(first, other)) == nx.shortest_path_length(nx.Graph(pairs), first, other)


@settings(max_examples=150)
@given(key_layouts(), st.data())
def test_the_order_of_terminals_changes_only_the_root(layout, data):
    graph = KeyGraph(with_roles(schema_of(*layout)))
    terminals = connected_terminals(data, graph)
    assert graph.join_tree(data.draw(st.permutations(terminals))).keys == graph.join_tree(terminals).keys


def test_ties_break_the_same_way_in_every_process():
    program = """
from sketchsql.data.schema import *
from sketchsql.join import KeyGraph
cells = [(x, y) for x in range(4) for y in range(4)]
tables = tuple(Table(f"t{x}{y}", (Column("id"), Column("a"), Column("b")), ("id",)) for x, y in cells)
keys = [ForeignKey(f"t{x}{y}", ("a",), f"t{x + 1}{y}", ("id",)) for x, y in cells if x < 3]
keys += [ForeignKey(f"t{x}{y}", ("b",), f"t{x}{y + 1}", ("id",)) for x, y in cells if y < 3]
graph = KeyGraph(Schema("grid", tables, tuple(keys)))
print([graph.join_tree(["t00", "t33", "t03", "t30", "t12"], method).steps for method in ("steiner", "bfs")])
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "123"
    }
    assert len(outputs) == 1


def test_steiner_beats_breadth_first_where_paths_can_be_shared():
    pairs = [("a", "x"), ("x", "b"), ("a", "y"), ("y", "c"), ("b", "c")]
    graph = KeyGraph(schema_of("abcxy", pairs))
    assert [len(graph.join_tree("abc", method).steps) for method in METHODS] == [3, 4]


@pytest.mark.parametrize(("inferred", "expected"), [("x", "y"), ("y", "x")])
def test_declared_keys_beat_inferred_ones(inferred, expected):
    pairs = [("a", "x"), ("x", "b"), ("a", "y"), ("y", "b")]
    graph = KeyGraph(schema_of("abxy", pairs, inferred=[("a", inferred)]))
    assert graph.join_tree("ab").tables == ("a", expected, "b")


SHOP = schema_of(
    ["country", "customer", "product", "order", "line"],
    [
        ("customer", "country"),
        ("product", "country"),
        ("order", "customer"),
        ("line", "order"),
        ("line", "product"),
    ],
)


def test_a_real_path_beats_a_shorter_one_through_a_shared_lookup():
    assert KeyGraph(SHOP).join_tree(["customer", "product"]).tables == (
        "customer",
        "order",
        "line",
        "product",
    )


def test_naming_the_lookup_does_not_make_it_the_path():
    tree = KeyGraph(SHOP).join_tree(["customer", "product", "country"])
    assert [step.table for step in tree.path("customer", "product")] == ["order", "line", "product"]


def test_a_shared_lookup_serves_when_nothing_else_does():
    assert KeyGraph(schema_of("abx", [("a", "x"), ("b", "x")])).join_tree("ab").tables == ("a", "x", "b")


def test_steps_say_which_way_rows_multiply():
    tree = KeyGraph(SHOP).join_tree(["customer", "product"])
    assert [(s.parent, s.to_many) for s in tree.steps] == [
        ("customer", True),
        ("order", True),
        ("line", False),
    ]
    assert [table for table in tree.tables if not tree.repeats(table)] == ["line"]
    assert tree.rooted_at("line").keys == tree.keys


@pytest.mark.parametrize(("rows", "to_many"), [("('a', 1), ('b', 1)", False), ("('a', 1), ('a', 2)", True)])
def test_a_declared_key_goes_to_many_when_its_target_repeats(graph_of, rows, to_many):
    graph = graph_of(f"""
        CREATE TABLE squads (tag TEXT, season INT); INSERT INTO squads VALUES {rows};
        CREATE TABLE wages (squad TEXT REFERENCES squads (tag), amount INT);
    """)
    assert graph.join_tree(["wages", "squads"]).steps[0].to_many is to_many


def test_unconnected_tables_are_named_and_never_cross_joined():
    graph = KeyGraph(schema_of("abc", [("a", "b")]))
    assert graph.component("a") == graph.component("b") != graph.component("c")
    with pytest.raises(NoJoinPath, match='joins "a", "b" to "c"'):
        graph.join_tree("acb")


def test_bad_requests_are_refused():
    graph = KeyGraph(SHOP)
    with pytest.raises(InputError, match=r'no table "custmer"\. Did you mean "customer"\?'):
        graph.join_tree(["custmer"])
    with pytest.raises(InputError, match="at least one"):
        graph.join_tree([])
    with pytest.raises(InputError, match="steiner or bfs"):
        graph.join_tree(["order"], "dfs")


def test_the_clause_runs_with_composite_keys_and_awkward_names():
    script = """
        CREATE TABLE "group" ("a b" INT, "x""y" INT, title TEXT, PRIMARY KEY ("a b", "x""y"));
        CREATE TABLE "selé.ct" (p INT, q INT, FOREIGN KEY (p, q) REFERENCES "group");
        INSERT INTO "group" VALUES (1, 1, 'no'), (1, 2, 'yes'), (2, 2, 'no');
        INSERT INTO "selé.ct" VALUES (1, 2);
    """
    with open_script("test", script) as database:
        schema = complete_schema(database)
        clause = from_clause(KeyGraph(schema).join_tree(["SELÉ.CT", "group"]), schema)
        assert database.run(f"SELECT title {clause}").rows == [("yes",)]
