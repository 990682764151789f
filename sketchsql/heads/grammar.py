"""A grammar builds a Query through a series of decisions, each limited to the answers that keep it valid.

Training and search both drive the same series, so the masks are written once.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias, TypeVar

from sketchsql.heads.scene import Item, Scene
from sketchsql.linking.gold import points_at
from sketchsql.query import tree as q

T = TypeVar("T")
Answer: TypeAlias = tuple[int, ...]
Deciding: TypeAlias = Generator["Decision", Answer, T]
GoldAnswer: TypeAlias = str | Item | frozenset[Item] | q.Literal


class HeadCannotSay(Exception):
    """A Query that lies outside a head's grammar. The message is fixed, so that causes can be counted."""


class Space(IntEnum):
    """What the numbers of an answer count."""

    SYMBOL = 0
    ITEM = 1
    LITERAL = 2


class Progress(NamedTuple):
    """What has been pointed at so far."""

    items: tuple[int, ...] = ()
    outer_items: tuple[int, ...] = ()
    """In blocks other than this one."""
    literals: tuple[int, ...] = ()


@dataclass(slots=True)
class Decision:
    slot: str
    space: Space
    allowed: Sequence[int]
    place: tuple[int, ...]
    """Where in the tree it stands, as small numbers that the grammar's network embeds."""
    progress: Progress
    focus: int | None = None
    """The item that the decision is about."""
    set_size: int | None = None
    """For a multi-label decision, how many items to pick, all from one part of the key graph."""
    compared_with: q.Column | None = None
    """For a literal, the column whose spelling it takes."""
    greedy: bool = False
    """Every answer means much the same, so the search spends no beam on it."""
    alike: Sequence[int] | None = None
    """A number for each item. Those that share one are one answer, for which the first allowed stands."""

    @property
    def forced(self) -> bool:
        return len(self.allowed) == (self.set_size or 1)


class Grammar(ABC):
    def __init__(self, slots: Mapping[str, Sequence[str]]) -> None:
        """`slots` gives each slot's symbols; a slot that points has none."""
        self.slots = slots
        self.slot_ids = {slot: index for index, slot in enumerate(slots)}
        self.symbols = [(slot, symbol) for slot, symbols in slots.items() for symbol in symbols]
        self.symbol_ids = {symbol: index for index, symbol in enumerate(self.symbols)}

    @abstractmethod
    def build(self, scene: Scene) -> Deciding[q.Query]:
        """Yield decisions, take their answers, and return the Query. Any allowed answers reach an end."""

    @abstractmethod
    def answers(self, query: q.Query, scene: Scene) -> Iterator[GoldAnswer]:
        """The answers that make `build` return `query`, forced ones included. May raise HeadCannotSay."""


class Step(NamedTuple):
    decision: Decision
    right: Answer
    """Every right answer. Empty for a literal that the linker did not find, whose loss is masked."""

    @property
    def taken(self) -> Answer:
        return self.right if self.decision.set_size else self.right[:1]


def trace(grammar: Grammar, query: q.Query, scene: Scene) -> tuple[list[Step], q.Query]:
    """The unforced decisions that lead to `query`, and the Query that they build."""
    steps = []
    building = grammar.build(scene)
    decision = next(building)
    for gold in grammar.answers(query, scene):
        step = Step(decision, _right_answers(grammar, decision, gold, scene))
        if not decision.forced:
            steps.append(step)
        try:
            decision = building.send(step.taken or (decision.allowed[0],))
        except StopIteration as finished:
            return steps, finished.value
    raise AssertionError(f"the answers ended before the slot {decision.slot!r}")


def _right_answers(grammar: Grammar, decision: Decision, gold: GoldAnswer, scene: Scene) -> Answer:
    if isinstance(gold, q.Literal):
        column = decision.compared_with
        found = [index for index in decision.allowed if points_at(scene.literals[index], column, gold)]
        taken = decision.progress.literals
        return tuple(sorted(found, key=lambda index: (index in taken, -scene.literals[index].kind)))
    if isinstance(gold, str):
        right = [grammar.symbol_ids.get((decision.slot, gold), -1)]
    else:
        items = gold if isinstance(gold, frozenset) else [gold]
        right = sorted(scene.positions.get(item, -1) for item in items)
    if not set(right).issubset(decision.allowed):
        choice = f" = {gold}" if isinstance(gold, str) else ""
        raise HeadCannotSay(f"the head's grammar forbids {decision.slot}{choice}")
    if alike := decision.alike:
        return tuple(index for index in decision.allowed if alike[index] == alike[right[0]])
    return tuple(right)
