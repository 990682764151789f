import sqlite3
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchsql.context import Context
from sketchsql.data.source import open_script
from sketchsql.heads.grammar import HeadCannotSay, trace
from sketchsql.heads.scene import Scene
from sketchsql.heads.search import beam_search
from sketchsql.heads.sketch.blocks import SketchGrammar
from sketchsql.query.plain import plain_sql
from sketchsql.query.reader import read_sql
from sketchsql.query.safe import safe_sql
from sketchsql.query.unordered import unordered

TODAY = date(2026, 6, 15)
ISLANDS = """
CREATE TABLE ship (id INTEGER PRIMARY KEY, name TEXT, built DATE, tons REAL, is_active BOOLEAN);
CREATE TABLE voyage (id INTEGER PRIMARY KEY, ship_id INTEGER REFERENCES ship, sailed_at TIMESTAMP);
CREATE TABLE note (body TEXT);
"""


@pytest.fixture(scope="module")
def islands():
    return Context(open_script("islands", ISLANDS))


def scene_of(question, context, today=TODAY):
    return Scene.narrowed(context.linker.link(question, today), context, 200)


@settings(max_examples=120)
@given(seed=st.integers(0, 2**32), paper=st.booleans(), restraint=st.sampled_from([0, 0.2, 0.5]))
def test_any_scores_lead_to_sql_that_compiles(islands, seed, paper, restraint):
    grammar, rng = SketchGrammar(paper), np.random.default_rng(seed)
    simplest_first = [-restraint * grammar.slots[slot].index(symbol) for slot, symbol in grammar.symbols]

    def step(arrays, state):
        scores = rng.normal(size=arrays.previous.shape[1:])
        scores[:, : len(simplest_first)] += simplest_first
        return scores, state

    scene = scene_of("top 3 ships named 'O'Neil' over 2.5 tons since March 2024", islands)
    (found, *_) = beam_search(grammar, scene, step, np.zeros(1), beam_size=1)
    engine = sqlite3.connect(":memory:")
    engine.executescript(ISLANDS)
    for sql in (plain_sql(found.query, islands.graph), safe_sql(found.query, islands.graph, "sqlite")):
        assert engine.execute(f"EXPLAIN {sql}").fetchall()


def test_the_sketch_says_every_synthesized_construct(demo_context, demo_pairs):
    pairs = [pair for pair in demo_pairs if pair.query]
    rebuilt = set()
    for pair in pairs:
        _, query = trace(SketchGrammar(), pair.query, scene_of(pair.question, demo_context, pair.today))
        if unordered(query) == unordered(pair.query):
            rebuilt.add(pair)
    assert {pair.construct for pair in rebuilt} == {pair.construct for pair in pairs}
    assert len(rebuilt) > 0.95 * len(pairs)


def test_search_finds_the_favoured_query_and_its_close_rival(islands):
    idle = "id NOT IN (SELECT ship_id FROM voyage)"
    sql = f"SELECT name FROM ship WHERE tons > 5 AND {idle} ORDER BY built LIMIT 3"
    gold, grammar = read_sql(sql, islands.graph), SketchGrammar()
    scene = scene_of("3 oldest ships over 5 tons with no voyages", islands)
    steps, built = trace(grammar, gold, scene)
    offsets = (0, len(grammar.symbols), len(grammar.symbols) + len(scene.items))

    def step(arrays, state):
        scores = np.zeros(arrays.previous.shape[1:])
        for row, (position,) in enumerate(state.astype(int)):
            right = steps[min(position, len(steps) - 1)]
            scores[row, [offsets[right.decision.space] + index for index in right.taken]] = 20
        scores[:, grammar.symbol_ids["direction", "desc"]] = 19
        return scores, state + 1

    found = beam_search(grammar, scene, step, np.zeros(1), beam_size=4)
    assert unordered(built) == unordered(gold)
    rival = replace(built, order_by=(replace(built.order_by[0], descending=True),))
    assert [candidate.query for candidate in found] == [built, rival]
    assert found[0].log_probability - found[1].log_probability == pytest.approx(1)


def test_a_literal_that_the_question_lacks_is_masked_not_skipped(islands):
    gold = read_sql("SELECT name FROM ship WHERE tons > 7000", islands.graph)
    steps, _ = trace(SketchGrammar(), gold, scene_of("heavy ships", islands))
    assert [step.decision.slot for step in steps if not step.right] == ["value"]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name FROM ship ORDER BY tons LIMIT 1",
        "SELECT name FROM ship WHERE tons > 1 OR tons < 0",
        "SELECT name FROM ship GROUP BY name HAVING count(*) > 1",
        "SELECT name FROM ship WHERE tons > (SELECT avg(tons) FROM ship)",
    ],
)
def test_the_papers_sketch_refuses_what_it_cannot_say(islands, sql):
    gold, scene = read_sql(sql, islands.graph), scene_of("ships", islands)
    assert trace(SketchGrammar(), gold, scene)[1] == gold
    with pytest.raises(HeadCannotSay):
        trace(SketchGrammar(paper=True), gold, scene)
