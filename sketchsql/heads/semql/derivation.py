"""Deriving a tree by IRNet's ApplyRule, SelectColumn and SelectTable, and by pointing at literals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple, cast

from sketchsql.heads.builder import Builder
from sketchsql.heads.grammar import Deciding, Decision, GoldAnswer, Grammar, Space
from sketchsql.heads.literals import Wanted
from sketchsql.heads.scene import Item, Scene
from sketchsql.heads.semql import masks
from sketchsql.heads.semql.from_query import Wording
from sketchsql.heads.semql.grouping import key_of
from sketchsql.heads.semql.masks import Scope
from sketchsql.heads.semql.productions import LIKES, POINTERS, PRODUCTIONS, SKELETON, Child, Production, Tree
from sketchsql.heads.semql.to_query import Meaning
from sketchsql.query import tree as q

MAX_POSITION = 5
_NAMES = {production: production.name for production in PRODUCTIONS}
_BY_NAME = {(production.symbol, name): production for production, name in _NAMES.items()}
_NUMBERS = {production: number for number, production in enumerate(PRODUCTIONS, 1)}
_SLOTS = {p.symbol: [name for symbol, name in _BY_NAME if symbol == p.symbol] for p in PRODUCTIONS}


class Place(NamedTuple):
    """Where a node hangs. Productions are numbered from 1."""

    parent: int = 0
    clause: int = 0
    """The nearest production above that is not an A's."""
    position: int = 0
    """Among that one's children."""


class SemQLGrammar(Grammar):
    """A decision's place is a Place, the block's Role, and 1 in the skeleton or else 0."""

    def __init__(self, coarse_to_fine: bool = True) -> None:
        super().__init__(_SLOTS | {pointer: [] for pointer in POINTERS})
        self.coarse_to_fine = coarse_to_fine

    def build(self, scene: Scene) -> Deciding[q.Query]:
        derivation, tree = _Derivation(self, scene), None
        for coarse in (True, False) if self.coarse_to_fine else (False,):
            derivation.coarse = coarse
            tree = yield from derivation.expand("Z", Scope(), Place(), tree)
        return derivation.meaning.query(cast(Tree, tree))

    def answers(self, query: q.Query, scene: Scene) -> Iterator[GoldAnswer]:
        actions = list(_actions(Wording(scene.context.schema).tree(query), self.coarse_to_fine))
        return (answer for _, answer in sorted(actions, key=lambda action: not action[0]))


def _actions(tree: Tree, coarse: bool) -> Iterator[tuple[bool, GoldAnswer]]:
    """Depth first, each with whether it belongs to the skeleton."""
    coarse = coarse and tree.symbol in SKELETON
    yield coarse, _NAMES[tree.production]
    points_at_column = tree.production.children[:1] == ("C",)
    for child in tree.children[:1] * 2 if points_at_column else tree.children:
        if isinstance(child, Tree):
            yield from _actions(child, coarse)
        elif child:
            yield False, child


class _Derivation(Builder):
    def __init__(self, grammar: Grammar, scene: Scene) -> None:
        super().__init__(grammar, scene)
        self.meaning = Meaning(scene.context.schema)
        self.coarse = False
        self._dates = [p for p in scene.columns if self.type_of(scene.items[p]).is_temporal]
        firsts: dict[str | None, int] = {}
        self._namesakes = [
            firsts.setdefault(item.name.lower() if isinstance(item, q.Column) else None, position)
            for position, item in enumerate(scene.items)
        ]

    def expand(self, symbol: str, scope: Scope, place: Place, skeleton: Child) -> Deciding[Tree]:
        """The subtree for a nonterminal, following its skeleton where there is one."""
        if isinstance(skeleton, Tree):
            production, given = skeleton
        else:
            production = yield from self._apply_rule(symbol, scope, place)
            given = (None,) * len(production.children)
        children: list[Child] = []
        number = _NUMBERS[production]
        with ExitStack() as blocks:
            if symbol == "R":
                blocks.enter_context(self.block())
            for index, child in enumerate(production.children):
                clause = place[1:] if symbol == "A" else (number, min(index, MAX_POSITION))
                below = Place(number, *clause)
                if index < len(children):
                    continue
                if self.coarse and child not in SKELETON:
                    children.append(None)
                elif child in POINTERS:
                    if child == "T" and index:  # the related rows have a FROM of their own
                        blocks.enter_context(self.block(self.component))
                    self.place = (*below, scope.role, 0)
                    children += yield from self._point(production, scope, children)
                else:
                    inner = masks.child_scope(production, scope, children)
                    children.append((yield from self.expand(child, inner, below, given[index])))
        return Tree(production, tuple(children))

    def _apply_rule(self, symbol: str, scope: Scope, place: Place) -> Deciding[Production]:
        reach = (bool(symbol == "A" and self.reachable(pool)) for pool in (self.scene.columns, self._dates))
        names = [_NAMES[production] for production in masks.allowed(symbol, scope, *reach)]
        self.place = (*place, scope.role, self.coarse)
        return _BY_NAME[symbol, (yield from self.symbol(symbol, names))]

    def _point(self, production: Production, scope: Scope, before: Sequence[Child]) -> Deciding[list[Child]]:
        pointer = production.children[len(before)]
        if pointer == "V":
            return [(yield from self._value(production, scope, before))]
        if pointer == "C":
            item = yield from self._column(production.word, scope)
            return [item, q.Rows(item.table)]
        table = yield from self.item("T", self.reachable(self.scene.tables))
        self.use(table)
        return [self.scene.items[table]]

    def _column(self, word: str, scope: Scope) -> Deciding[Item]:
        """SelectColumn picks a name, and SelectTable one of the tables that hold it."""
        scene = self.scene
        takes_star = (word == "none" and scope.star) or (word == "count" and not scope.distinct)
        pool = (
            self._dates
            if word in masks.DATE_WORDS
            else range(len(scene.items))
            if takes_star
            else scene.columns
        )
        choices = self.reachable(pool) or self.reachable(scene.tables)
        (name,) = yield Decision("C", Space.ITEM, choices, self.place, self.progress, alike=self._namesakes)
        holders = [position for position in choices if self._namesakes[position] == self._namesakes[name]]
        position = yield from self.item("T", holders)
        self.use(position)
        item = scene.items[position]
        # Where a column must stand and the scene offers none, the table's key does.
        return (
            item if takes_star or isinstance(item, q.Column) else key_of(item.table, scene.context.schema)[0]
        )

    def _value(self, production: Production, scope: Scope, before: Sequence[Child]) -> Deciding[q.Literal]:
        if production.symbol == "A":
            return (yield from self.literal("V", cast(Wanted, scope.constant)))
        if production.symbol != "Filter":
            return (yield from self.literal("V", Wanted.ROW_COUNT))
        left = self.meaning.expression(cast(Tree, before[0]))
        column = left if isinstance(left, q.Column) else None
        focus = self.scene.positions.get(column) if column else None
        if production.word.removeprefix("not ") in LIKES:
            return (yield from self.literal("V", Wanted.WORDS, None, focus))
        wanted = Wanted.compared_with(self.type_of(left), ordering=production.word not in ("=", "!="))
        return (yield from self.literal("V", wanted, column, focus))
