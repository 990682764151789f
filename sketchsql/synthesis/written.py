"""Freely worded questions about the made-up businesses, with their SQL. The pairs are model-labelled.

They cover what templates do not: fragments, slang, and columns and relations that are only implied.
businesses/NAME.tsv has a pair a line: the question, a tab, and its SQL in shorthand (see shorthand.py),
or `-` where the database or Query cannot answer it. A question may have blanks, one for each `?` in its SQL:
`[last month]` marks a period, and `{}` takes a cell or a period that the seed picks.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from random import Random

from sketchsql.data.database import Database
from sketchsql.data.examples import Example
from sketchsql.data.hints import Hints
from sketchsql.join import KeyGraph, complete_schema
from sketchsql.linking.numbers import find_numbers
from sketchsql.linking.period_phrases import Now
from sketchsql.linking.periods import find_periods
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql
from sketchsql.synthesis.blueprints import FOLDER, blueprints
from sketchsql.synthesis.pair_names import PairNames
from sketchsql.synthesis.sample_rows import TODAY
from sketchsql.synthesis.schemas import Business, build_business
from sketchsql.synthesis.shorthand import read_shorthand

UNANSWERABLE = "-"
LOWER_CASE_SHARE = 0.3
CAPITALISED_SHARE = 0.3
_BLANK = re.compile(r"(\{\}|\[.*?\])")
_PERIODS = (
    *("last month", "last year", "this year", "this month", "in 2025", "in 2024", "last quarter") * 2,
    *("in 2026", "last week", "this quarter", "so far this year", "year to date", "during 2025"),
    *("in March", "in January", "in May", "in April 2026", "in December 2025", "in Oct 2025", "in Feb 2026"),
    *("in Q1", "in Q1 2026", "in Q3 2025", "in the second quarter of 2025", "in the first half of 2025"),
    *("in the last 30 days", "in the past 7 days", "over the last 6 months", "in the last 12 months"),
)


def written_pairs(
    held_out: bool = False, seed: int = 0
) -> Iterator[tuple[Database, Hints | None, list[Example]]]:
    """The databases of `business_databases(held_out, seed)`, each with its pairs."""
    for blueprint in blueprints(held_out):
        business = build_business(blueprint, seed)
        graph = KeyGraph(complete_schema(business.database, business.hints))
        examples = [
            Example(
                question,
                blueprint.name,
                plain_sql(query, graph) if query else None,
                TODAY,
                answerable=query is not None,
            )
            for question, query in written_queries(business, graph, seed)
        ]
        yield business.database, business.hints, examples


def written_queries(business: Business, graph: KeyGraph, seed: int) -> Iterator[tuple[str, q.Query | None]]:
    path = FOLDER / f"{business.blueprint.name}.tsv"
    for line in path.read_text(encoding="utf-8").splitlines():
        question, shorthand = line.split("\t")
        names = PairNames(business, graph.schema, shorthand)
        wording = _Wording(question, names, Random(f"{line} {seed}"))
        query = None if shorthand == UNANSWERABLE else read_shorthand(shorthand, names, wording.fill)
        yield wording.text(), query


class _Wording:
    """A question whose blanks are filled as its SQL asks for them."""

    def __init__(self, question: str, names: PairNames, rng: Random) -> None:
        self._pieces = _BLANK.split(question)
        self._names = names
        self._rng = rng
        self._filled: dict[int, tuple[q.Literal, ...]] = {}

    def fill(self, blank: int, columns: tuple[q.Column, ...]) -> tuple[q.Literal, ...]:
        if blank not in self._filled:
            place = 2 * blank + 1
            self._pieces[place], self._filled[blank] = self._choose(self._pieces[place][1:-1], columns)
        return self._filled[blank]

    def text(self) -> str:
        if len(self._filled) != len(self._pieces) // 2:
            raise ValueError(f"The SQL leaves a blank unfilled: {''.join(self._pieces)}")
        text = "".join(self._pieces)
        return text[0].upper() + text[1:] if self._rng.random() < CAPITALISED_SHARE else text

    def _choose(self, phrase: str, columns: tuple[q.Column, ...]) -> tuple[str, tuple[q.Literal, ...]]:
        rows = [row for row in zip(*map(self._names.cells, columns), strict=True) if None not in row]
        if phrase or isinstance(rows[0][0], date):
            phrase = phrase or self._rng.choice(_PERIODS)
            return phrase, (_period(phrase),)
        row = self._rng.choice([row for row in rows if tuple(map(q.Text, row)) not in self._filled.values()])
        words = " ".join(row)
        return words.lower() if self._rng.random() < LOWER_CASE_SHARE else words, tuple(map(q.Text, row))


def _period(phrase: str) -> q.Literal:
    """As the linker reads it, so that a label never depends on a second opinion of when a week starts."""
    sentence = Sentence(f"in {phrase}")
    found = find_periods(sentence, list(find_numbers(sentence)), Now(TODAY, Hints().week_start))
    if not found:
        raise ValueError(f'"{phrase}" is not a period.')
    return max(found, key=lambda candidate: candidate.end - candidate.start).value
