"""Decisions as the arrays that a head's network reads, for a batch in training or a beam in search."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sketchsql.heads.grammar import Answer, Decision, Grammar, Progress, Space
from sketchsql.heads.scene import Scene

MARKS = 16
"""Marks tell what the query has used so far. Tokens, items and literals each have this many kinds."""

Choice: TypeAlias = tuple[Space, Answer]
NO_CHOICE: Choice = (Space.SYMBOL, ())


class Layout(NamedTuple):
    """A network scores symbols, items and literals in one row, padded to these sizes."""

    tokens: int
    symbols: int
    items: int
    literals: int

    @classmethod
    def of(cls, grammar: Grammar, scenes: Sequence[Scene]) -> Layout:
        sizes = [(len(s.linking.tokens), len(s.items), len(s.literals)) for s in scenes]
        tokens, items, literals = map(max, zip(*sizes, strict=True))
        return cls(tokens, len(grammar.symbols), items, literals)

    @property
    def width(self) -> int:
        return self.symbols + self.items + self.literals

    def offset(self, space: Space) -> int:
        return (0, self.symbols, self.symbols + self.items)[space]


class StepArrays(NamedTuple):
    """All are [scene, step, ...]."""

    slots: NDArray[np.int64]
    """The slot, the focus item plus one (0 for none), then the grammar's own numbers for the place."""
    previous: NDArray[np.float32]
    """The answer before, as weights over the layout's row."""
    marks: NDArray[np.int64]
    """For the tokens, then the items, then the literals."""


class StepWriter:
    def __init__(self, grammar: Grammar, scenes: Sequence[Scene]) -> None:
        self.grammar = grammar
        self.scenes = scenes
        self.layout = Layout.of(grammar, scenes)
        self._marks = cache(self._marks_of)

    def write(self, rows: Sequence[Sequence[tuple[Decision, Choice]]]) -> StepArrays:
        """One row for each scene, of decisions and the choice that came before each."""
        layout = self.layout
        shape = (len(rows), max(map(len, rows)))
        places = next(len(decision.place) for row in rows for decision, _ in row)
        slots = np.zeros((*shape, 2 + places), dtype=np.int64)
        previous = np.zeros((*shape, layout.width), dtype=np.float32)
        marks = np.zeros((*shape, layout.tokens + layout.items + layout.literals), dtype=np.int64)
        for row, decisions in enumerate(rows):
            for step, (decision, (space, answer)) in enumerate(decisions):
                focus = -1 if decision.focus is None else decision.focus
                slots[row, step] = (self.grammar.slot_ids[decision.slot], focus + 1, *decision.place)
                for index in answer:
                    previous[row, step, layout.offset(space) + index] = len(answer) ** -0.5
                marks[row, step] = self._marks(row, decision.progress)
                if decision.space == Space.LITERAL and decision.focus is not None:
                    cells = self.scenes[row].cell_matches[focus]
                    marks[row, step, layout.tokens + layout.items :][: len(cells)] += 4 * cells
        return StepArrays(slots, previous, marks)

    def _marks_of(self, row: int, progress: Progress) -> NDArray[np.int64]:
        scene, layout = self.scenes[row], self.layout
        marks = np.zeros(layout.tokens + layout.items + layout.literals, dtype=np.int64)
        tokens = marks[: len(scene.linking.tokens)]
        items = marks[layout.tokens :][: len(scene.items)]
        literals = marks[layout.tokens + layout.items :][: len(scene.literals)]
        if used := list(progress.items):
            in_block = (scene.table_of == scene.table_of[used, None]).any(0)
            items += 2 * in_block + 4 * scene.joins[used].any(0)
            items[used] += 1
            tokens += scene.name_matches[used].any(0)
            tokens += 2 * scene.name_matches[scene.table_of[used]].any(0)
        if outer := list(progress.outer_items):
            items[outer] += 8
            tokens += 4 * scene.name_matches[outer].any(0)
        if taken := list(progress.literals):
            spent = scene.literal_spans[taken].any(0)
            tokens += 8 * spent
            literals += (scene.literal_spans & spent).any(1)
            literals[taken] += 2
        return marks
