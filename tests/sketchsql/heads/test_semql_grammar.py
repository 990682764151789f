import sqlite3
from collections import Counter
from datetime import date
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchsql.context import Context
from sketchsql.data.source import open_script
from sketchsql.heads.grammar import HeadCannotSay, Space, trace
from sketchsql.heads.scene import Scene
from sketchsql.heads.search import beam_search
from sketchsql.heads.semql.derivation import SemQLGrammar
from sketchsql.heads.semql.from_query import Wording
from sketchsql.heads.semql.productions import PRODUCTIONS, SKELETON, node
from sketchsql.heads.semql.to_query import Meaning
from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql
from sketchsql.query.reader import read_sql
from sketchsql.query.safe import safe_sql

TODAY = date(2026, 6, 15)
HARBOUR = """
CREATE TABLE ship (id INTEGER PRIMARY KEY, name TEXT, built DATE, tons REAL, is_active BOOLEAN);
CREATE TABLE voyage (id INTEGER PRIMARY KEY, ship_id INTEGER REFERENCES ship, name TEXT, sailed_at TIMESTAMP);
CREATE TABLE note (body TEXT);
"""
QUESTION = "top 3 ships named 'O'Neil' or 'Kite' over 2.5 tons since March 2024"
OFFERS = [
    {"ship": ["id", "name", "built", "tons", "is_active"], "voyage": ["name", "sailed_at"], "note": ["body"]},
    {"ship": ["is_active"], "voyage": [], "note": []},
    {"voyage": []},
]


@pytest.fixture(scope="module")
def harbour():
    return Context(open_script("harbour", HARBOUR))


@pytest.fixture(scope="module")
def scene(harbour):
    return Scene.narrowed(harbour.linker.link(QUESTION, TODAY), harbour, 200)


def words_in(tree):
    return [tree.word, *(word for child in tree.subtrees for word in words_in(child))]


def wander(grammar, scene, rng, restraint):
    """Any allowed actions, leaning toward the simplest productions."""
    building = grammar.build(scene)
    decision = next(building)
    while True:
        simplest = decision.space == Space.SYMBOL and rng.random() < restraint
        try:
            decision = building.send((decision.allowed[0] if simplest else rng.choice(decision.allowed),))
        except StopIteration as finished:
            return finished.value


def test_the_published_productions_are_all_there():
    counts = Counter(production.symbol for production in PRODUCTIONS if production.published)
    assert counts == {"Z": 4, "R": 6, "Select": 1, "N": 5, "Order": 2, "Superlative": 2, "Filter": 20, "A": 6}
    assert counts.total() == 46


@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    coarse_to_fine=st.booleans(),
    offer=st.sampled_from([0, 0, 0, 1, 2]),
    restraint=st.sampled_from([0, 0.4, 0.6]),
)
def test_any_allowed_actions_become_sql_that_compiles(harbour, seed, coarse_to_fine, offer, restraint):
    scene = Scene(harbour.linker.link(QUESTION, TODAY), harbour, OFFERS[offer])
    query = wander(SemQLGrammar(coarse_to_fine), scene, Random(seed), restraint)
    engine = sqlite3.connect(":memory:")
    engine.executescript(HARBOUR)
    for sql in (plain_sql(query, harbour.graph), safe_sql(query, harbour.graph, "sqlite")):
        assert engine.execute(f"EXPLAIN {sql}").fetchall()


@pytest.mark.parametrize("coarse_to_fine", [True, False])
def test_semql_says_every_synthesized_construct(demo_context, demo_pairs, coarse_to_fine):
    pairs, grammar = [pair for pair in demo_pairs if pair.query], SemQLGrammar(coarse_to_fine)
    rebuilt = set()
    for pair in pairs:
        scene = Scene.narrowed(demo_context.linker.link(pair.question, pair.today), demo_context, 200)
        if trace(grammar, pair.query, scene)[1] == pair.query:
            rebuilt.add(pair)
    assert {pair.construct for pair in rebuilt} == {pair.construct for pair in pairs}
    assert len(rebuilt) > 0.95 * len(pairs)


@pytest.mark.parametrize(
    ("sql", "word"),
    [
        ("SELECT DISTINCT name FROM ship", "distinct"),
        ("SELECT sum(DISTINCT tons) FROM ship", "distinct"),
        ("SELECT id, name, built, tons, is_active, id + 1 FROM ship", "+"),
        ("SELECT name FROM ship LIMIT 3", "limit"),
        ("SELECT name FROM ship ORDER BY tons DESC, built LIMIT 3", "asc"),
        ("SELECT name FROM ship WHERE name IN ('Kite', 'O''Neil')", "or"),
        ("SELECT name FROM ship WHERE name NOT LIKE 'Kite%'", "not starts with"),
        ("SELECT name FROM ship WHERE tons IS NOT NULL", "not missing"),
        ("SELECT name FROM ship WHERE id NOT IN (SELECT ship_id FROM voyage)", "not related"),
        ("SELECT ship.name FROM ship JOIN voyage ON ship.id = voyage.ship_id", "join"),
        ("SELECT name FROM ship UNION SELECT name FROM voyage EXCEPT SELECT body FROM note", "except"),
        ("SELECT count(*) FROM (SELECT name FROM ship INTERSECT SELECT name FROM voyage)", "summary"),
        ("SELECT name, max(tons) FROM ship", "ungrouped"),
        ("SELECT name FROM ship GROUP BY id HAVING count(*) > 3", "group"),
    ],
)
def test_our_productions_survive_the_round_trip(harbour, scene, sql, word):
    gold = read_sql(sql, harbour.graph)
    assert word in words_in(Wording(harbour.schema).tree(gold))
    assert trace(SemQLGrammar(), gold, scene)[1] == gold


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name, count(*) FROM ship GROUP BY name",
        "SELECT name FROM ship GROUP BY name HAVING avg(tons) > 3",
        "SELECT name FROM ship GROUP BY name ORDER BY count(*) DESC LIMIT 1",
        "SELECT ship.name, count(*) FROM ship JOIN voyage ON ship.id = voyage.ship_id GROUP BY ship.id",
        "SELECT max(tons), count(*) FROM ship",
    ],
)
def test_a_tree_that_names_no_key_has_its_groups_inferred(harbour, sql):
    gold = read_sql(sql, harbour.graph)
    tree = Wording(harbour.schema).tree(gold)
    assert not {"group", "ungrouped"} & set(words_in(tree))
    assert Meaning(harbour.schema).query(tree) == gold


def test_between_a_subquery_and_a_value_is_two_comparisons(harbour):
    tons = node("A", "none", q.Column("ship", "tons"), q.Rows("ship"))

    def block(item, *clauses):
        return node("R", "", node("Select", "", node("N", "", item)), *clauses, node("Rest", "end"))

    average = block(node("A", "avg", *tons.children))
    query = Meaning(harbour.schema).query(block(tons, node("Filter", "between", tons, average, q.Number(9))))
    sql = "SELECT tons FROM ship WHERE tons >= (SELECT avg(tons) FROM ship) AND tons <= 9"
    assert query == read_sql(sql, harbour.graph)


def test_coarse_to_fine_finishes_the_skeleton_before_any_detail(harbour, scene):
    gold = read_sql("SELECT built FROM ship WHERE tons > 3 ORDER BY built", harbour.graph)
    coarse, depth_first = (
        [step.decision.slot in SKELETON for step in trace(SemQLGrammar(first), gold, scene)[0]]
        for first in (True, False)
    )
    assert coarse == sorted(depth_first, reverse=True) != depth_first


def test_a_table_is_chosen_only_among_those_that_hold_the_column(harbour, scene):
    steps, _ = trace(SemQLGrammar(), read_sql("SELECT name, sailed_at FROM voyage", harbour.graph), scene)
    (choice,) = (step.decision for step in steps if step.decision.slot == "T")
    assert [scene.items[position].table for position in choice.allowed] == ["ship", "voyage"]


def test_search_adds_up_the_columns_of_one_name(harbour, scene):
    grammar = SemQLGrammar()
    favoured = {
        q.Column("ship", "tons"): 20.5,
        q.Column("ship", "name"): 20,
        q.Column("voyage", "name"): 20.1,
    }

    def step(arrays, state):
        scores = np.zeros(arrays.previous.shape[1:])
        scores[:, [grammar.symbol_ids[slot, names[0]] for slot, names in grammar.slots.items() if names]] = 20
        for item, score in favoured.items():
            scores[:, len(grammar.symbols) + scene.positions[item]] = score
        return scores, state

    (found,) = beam_search(grammar, scene, step, np.zeros(1), beam_size=1)
    assert found.query == q.Select((q.Column("voyage", "name"),))


def test_tables_that_cannot_be_joined_are_masked(scene):
    with pytest.raises(HeadCannotSay, match="forbids C"):
        trace(SemQLGrammar(), q.Select((q.Column("ship", "name"), q.Column("note", "body"))), scene)
