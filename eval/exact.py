"""Spider's exact set match, its ten components and its hardness levels (Yu et al. 2018)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from sketchsql.eval.blocks import Block, Call, Column, Condition, Term, Value, is_aggregate, parts, rebuilt
from sketchsql.eval.names import Names

HARDNESS_LEVELS = ("easy", "medium", "hard", "extra")
COMPONENTS = (
    "select",
    "select(no AGG)",
    "where",
    "where(no OP)",
    "group(no Having)",
    "group",
    "order",
    "and/or",
    "IUEN",
    "keywords",
)


@dataclass(frozen=True)
class Verdict:
    """One component of one example."""

    passed: bool
    in_prediction: bool
    in_gold: bool


def compare(prediction: Block, gold: Block, names: Names) -> tuple[bool, dict[str, Verdict]]:
    """Whether the two match exactly, and the verdict on each component."""
    return _compare(_normalised(prediction, names), _normalised(gold, names))


def hardness(gold: Block) -> str:
    clauses = (
        sum(map(bool, (gold.where, gold.group, gold.order, gold.limit)))
        + max(len(gold.sources) - 1, 0)
        + gold.connectors.count("or")
        + sum(condition.operator == "like" for condition in gold.conditions)
    )
    nested = (gold.next_arm is not None) + sum(
        isinstance(part, Block)
        for c in gold.conditions
        for term in (c.left, *c.right)
        for part in parts(term)
    )
    # The official scorer takes negations and HAVING's connectors for aggregates.
    aggregates = (
        sum(map(is_aggregate, gold.select + gold.group))
        + sum(is_aggregate(part) for key in gold.order for part in parts(key))
        + sum(condition.negated for condition in gold.where.conditions + gold.having.conditions)
        + len(gold.having.connectors)
    )
    plurals = sum(n > 1 for n in (aggregates, len(gold.select), len(gold.where.conditions), len(gold.group)))
    if not nested:
        if clauses <= 1 and not plurals:
            return "easy"
        if (clauses <= 1 and plurals <= 2) or (clauses <= 2 and plurals <= 1):
            return "medium"
        if (clauses <= 2 and plurals > 2) or (clauses == 3 and plurals <= 2):
            return "hard"
    return "hard" if nested <= 1 and clauses <= 1 and not plurals else "extra"


def _normalised(block: Block, names: Names) -> Block:
    tables = {source for source in block.sources if isinstance(source, str)}
    keys = {column: first for column, first in names.representatives.items() if column.table in tables}
    return _with_keys_merged(_without_values(block), keys)


def _without_values(block: Block) -> Block:
    """Reaches the subqueries of conditions, but not those of FROM."""

    def blank(condition: Condition) -> Condition:
        right = (_without_values(term) if isinstance(term, Block) else Value() for term in condition.right)
        return replace(condition, right=tuple(right))

    return replace(
        block,
        on=block.on.mapped(blank),
        where=block.where.mapped(blank),
        having=block.having.mapped(blank),
        next_arm=block.next_arm and _without_values(block.next_arm),
    )


def _with_keys_merged(block: Block, keys: dict[Column, Column]) -> Block:
    """Drops DISTINCT too. Reaches the arms of a set operation, but no subquery."""

    def merge(term: Term) -> Term:
        return rebuilt(term, lambda leaf: keys.get(leaf, leaf) if isinstance(leaf, Column) else leaf)

    def merge_left(condition: Condition) -> Condition:
        return replace(condition, left=merge(condition.left))

    return replace(
        block,
        select=tuple(map(merge, block.select)),
        where=block.where.mapped(merge_left),
        group=tuple(map(merge, block.group)),
        having=block.having.mapped(merge_left),
        order=tuple(map(merge, block.order)),
        next_arm=block.next_arm and _with_keys_merged(block.next_arm, keys),
    )


def _compare(prediction: Block, gold: Block) -> tuple[bool, dict[str, Verdict]]:
    ours, theirs = _component_units(prediction), _component_units(gold)
    verdicts = {
        name: Verdict(ours[name] == theirs[name], bool(ours[name]), bool(theirs[name])) for name in ours
    }

    # For and/or, the official scorer counts every match on both sides and swaps the sides of a mismatch.
    connectors = verdicts["and/or"]
    verdicts["and/or"] = Verdict(
        connectors.passed,
        connectors.passed or connectors.in_gold,
        connectors.passed or connectors.in_prediction,
    )
    if verdicts["IUEN"].passed and prediction.next_arm and gold.next_arm:
        verdicts["IUEN"] = Verdict(_compare(prediction.next_arm, gold.next_arm)[0], True, True)

    same_sources = Counter(prediction.sources) == Counter(gold.sources)
    return same_sources and all(verdict.passed for verdict in verdicts.values()), verdicts


def _component_units(block: Block) -> dict[str, Counter[Hashable]]:
    units: tuple[Iterable[Hashable], ...] = (
        block.select,
        (
            term.arguments if isinstance(term, Call) and is_aggregate(term) else (term,)
            for term in block.select
        ),
        block.where.conditions,
        (condition.left for condition in block.where.conditions),
        (term.name if isinstance(term, Column) else term for term in block.group),
        [(block.group, block.having)] if block.group or block.having else [],
        [(block.order, block.directions, block.limit)] if block.order else [],
        set(block.where.connectors),
        [block.set_operator] if block.set_operator else [],
        _keywords(block),
    )
    return dict(zip(COMPONENTS, map(Counter, units), strict=True))


def _keywords(block: Block) -> set[str]:
    present = {
        "where": block.where,
        "group": block.group,
        "having": block.having,
        "order": block.order,
        "limit": block.limit,
        "or": "or" in block.connectors,
        "not": any(condition.negated for condition in block.conditions),
        block.set_operator or "": block.set_operator,
    }
    operators = {condition.operator for condition in block.conditions} & {"in", "like"}
    return {word for word, found in present.items() if found} | operators | set(block.directions)
