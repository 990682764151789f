"""Beam search over a grammar's decisions, for any network that scores one step at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sketchsql.heads.grammar import Answer, Deciding, Decision, Grammar, Space
from sketchsql.heads.scene import Scene
from sketchsql.heads.steps import NO_CHOICE, Choice, StepArrays, StepWriter
from sketchsql.linking.links import Candidate
from sketchsql.query import tree as q

Floats: TypeAlias = NDArray[np.float32]
StepFunction: TypeAlias = Callable[[StepArrays, Floats], tuple[Floats, Floats]]
"""The beam's decisions, laid out as one scene's steps, and states [beam, size] -> (scores, next states)."""

BEAM_MARGIN = 2.3
"""A hypothesis this far below the best in log probability is dropped, so a sure question costs one path."""
SPARE_ITEMS = 2


class Found(NamedTuple):
    query: q.Query
    log_probability: float
    literals: tuple[Candidate, ...]


@dataclass(slots=True)
class _Hypothesis:
    answers: tuple[Answer, ...]
    """To the unforced decisions."""
    log_probability: float
    previous: Choice
    state: Floats
    building: Deciding[q.Query]
    decision: Decision


def beam_search(
    grammar: Grammar, scene: Scene, step: StepFunction, start: Floats, beam_size: int
) -> list[Found]:
    """At least one Query, the most probable first."""
    writer = StepWriter(grammar, [scene])
    building, decision = _replay(grammar, scene, ())
    beam = [_Hypothesis((), 0.0, NO_CHOICE, start, building, decision)]
    found: list[Found] = []
    while beam:
        arrays = writer.write([[(h.decision, h.previous) for h in beam]])
        scores, states = step(arrays, np.array([h.state for h in beam]))
        options = [
            (h.log_probability + log_probability, index, answer)
            for index, h in enumerate(beam)
            for log_probability, answer in _best_answers(
                h.decision, scores[index, writer.layout.offset(h.decision.space) :], scene, beam_size
            )
        ]
        options.sort(key=lambda option: -option[0])
        floor = max([options[0][0], *(f.log_probability for f in found)]) - BEAM_MARGIN
        parents, beam, continued = beam, [], set()
        for log_probability, index, answer in options[:beam_size]:
            if log_probability < floor:
                break
            parent = parents[index]
            # A generator cannot be copied, so only a parent's first child inherits it.
            building = _replay(grammar, scene, parent.answers)[0] if index in continued else parent.building
            continued.add(index)
            answers = (*parent.answers, answer)
            literals: list[int] = []
            try:
                decision = _advance(building, parent.decision, answer, literals)
            except StopIteration as finished:
                pointed = (*parent.decision.progress.literals, *literals)
                found.append(
                    Found(finished.value, log_probability, tuple(scene.literals[i] for i in pointed))
                )
            else:
                previous = (parent.decision.space, answer)
                beam.append(
                    _Hypothesis(answers, log_probability, previous, states[index], building, decision)
                )
    return sorted(found, key=lambda f: -f.log_probability)


def _advance(
    building: Deciding[q.Query], decision: Decision, answer: Answer, literals: list[int]
) -> Decision:
    """Answer, and go on to the next decision that is a real choice, noting the literals on the way."""
    while True:
        if decision.space == Space.LITERAL:
            literals += answer
        decision = building.send(answer)
        if not decision.forced:
            return decision
        answer = tuple(decision.allowed)


def _replay(
    grammar: Grammar, scene: Scene, answers: tuple[Answer, ...]
) -> tuple[Deciding[q.Query], Decision]:
    building = grammar.build(scene)
    decision = next(building)
    for answer in (tuple(decision.allowed), *answers) if decision.forced else answers:
        decision = _advance(building, decision, answer, [])
    return building, decision


def _merge_alike(allowed: Sequence[int], alike: Sequence[int], scores: list[float]) -> list[int]:
    """The first of each kind, whose score becomes that of them all."""
    firsts: dict[int, int] = {}
    for index in allowed:
        if (first := firsts.setdefault(alike[index], index)) != index:
            scores[first] = float(np.logaddexp(scores[first], scores[index]))
    return list(firsts.values())


def _best_answers(decision: Decision, row: Floats, scene: Scene, most: int) -> list[tuple[float, Answer]]:
    scores = row[: max(decision.allowed) + 1].tolist()
    answers = _merge_alike(decision.allowed, decision.alike, scores) if decision.alike else decision.allowed
    ranked = sorted(answers, key=scores.__getitem__, reverse=True)
    if decision.greedy:
        return [(0.0, (ranked[0],))]
    if decision.set_size is None:
        options: list[tuple[float, Answer]] = [(scores[index], (index,)) for index in ranked[: 2 * most]]
    else:
        # Given how many labels are on, a set's probability goes with the sum of its logits.
        parts: dict[int, list[int]] = {}
        for index in ranked:
            parts.setdefault(scene.components[index], []).append(index)
        options = [
            (sum(scores[index] for index in chosen), tuple(sorted(chosen)))
            for part in parts.values()
            for chosen in combinations(part[: decision.set_size + SPARE_ITEMS], decision.set_size)
        ]
        options.sort(reverse=True)
    best = options[0][0]
    total = best + math.log(sum(math.exp(score - best) for score, _ in options))
    return [(score - total, answer) for score, answer in options[:most]]
