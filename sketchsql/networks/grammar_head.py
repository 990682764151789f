"""A head that scores a grammar's decisions. It gets its loss, search and export from here."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from sketchsql.heads.grammar import Grammar, Step, trace
from sketchsql.heads.scene import Scene
from sketchsql.heads.search import Floats, Found, beam_search
from sketchsql.heads.steps import NO_CHOICE, Layout, StepArrays, StepWriter
from sketchsql.inference.settings import Settings
from sketchsql.networks.encoder import Encoded
from sketchsql.networks.head import Head
from sketchsql.networks.layers import MASKED
from sketchsql.query import tree as q

Memory: TypeAlias = dict[str, Tensor]


class GrammarHead(Head):
    state_size: int

    def __init__(self, grammar: Grammar, settings: Settings) -> None:
        super().__init__()
        self.grammar = grammar
        self.settings = settings

    @abstractmethod
    def prepare(self, encoded: Encoded) -> Memory:
        """Everything that is worked out once for a question."""

    @abstractmethod
    def forward(self, memory: Memory, slots: Tensor, previous: Tensor, marks: Tensor) -> Tensor:
        """Scores [batch, step, layout] for whole series of decisions, given as StepArrays."""

    @abstractmethod
    def step(
        self, memory: Memory, slots: Tensor, previous: Tensor, marks: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Scores [beam, layout] and next states, for one question whose beam lies along the step axis."""

    def check(self, query: q.Query, scene: Scene) -> None:
        trace(self.grammar, query, scene)

    def loss(self, encoded: Encoded, scenes: Sequence[Scene], queries: Sequence[q.Query]) -> Tensor:
        traces = [trace(self.grammar, query, scene)[0] for query, scene in zip(queries, scenes, strict=True)]
        writer = StepWriter(self.grammar, scenes)
        rows = []
        for steps in traces:
            before = [NO_CHOICE, *((step.decision.space, step.taken) for step in steps)]
            rows.append([(step.decision, choice) for step, choice in zip(steps, before, strict=False)])
        device = encoded.tokens.device
        scores = self(self.prepare(encoded), *(torch.from_numpy(a).to(device) for a in writer.write(rows)))
        return self._decision_loss(scores.float(), traces, writer.layout)

    def _decision_loss(self, scores: Tensor, traces: Sequence[Sequence[Step]], layout: Layout) -> Tensor:
        steps = [
            (row * scores.shape[1] + position, step)
            for row, series in enumerate(traces)
            for position, step in enumerate(series)
            if step.right
        ]
        masks = np.zeros((2, len(steps), layout.width), dtype=np.bool_)
        for index, (_, step) in enumerate(steps):
            offset = layout.offset(step.decision.space)
            masks[0, index, offset:][step.decision.allowed] = True
            masks[1, index, offset:][list(step.right)] = True
        allowed, right = torch.from_numpy(masks).to(scores.device)
        scores = scores.flatten(0, 1)[[position for position, _ in steps]].masked_fill(~allowed, MASKED)
        is_set = torch.tensor([step.decision.set_size is not None for _, step in steps], device=scores.device)
        single = self._single_label(scores[~is_set], allowed[~is_set], right[~is_set])
        return single + self._multi_label(scores[is_set], allowed[is_set], right[is_set])

    def _single_label(self, scores: Tensor, allowed: Tensor, right: Tensor) -> Tensor:
        """Cross-entropy, summed over the right answers where there are several."""
        log_probabilities = scores.log_softmax(-1)
        chosen = log_probabilities.masked_fill(~right, MASKED).logsumexp(-1)
        spread = (log_probabilities * allowed).sum(-1) / allowed.sum(-1)
        smoothing = self.settings.label_smoothing
        return -((1 - smoothing) * chosen + smoothing * spread).sum()

    def _multi_label(self, scores: Tensor, allowed: Tensor, right: Tensor) -> Tensor:
        """The paper's weighted binary cross-entropy. We add that each right item must outrank the wrong."""
        softplus = nn.functional.softplus
        weighted = torch.where(right, self.settings.positive_weight * softplus(-scores), softplus(scores))
        binary = (weighted * allowed).sum()
        if self.settings.paper_sketch:
            return binary
        wrong = scores.masked_fill(right, MASKED).logsumexp(-1, keepdim=True)
        return 0.25 * binary + (softplus(wrong - scores) * right).sum()

    def decode(self, encoded: Encoded, scene: Scene) -> list[Found]:
        memory = self.prepare(encoded)

        def step(arrays: StepArrays, state: Floats) -> tuple[Floats, Floats]:
            tensors = (torch.from_numpy(array).to(encoded.tokens.device) for array in (*arrays, state))
            scores, states = self.step(memory, *tensors)
            return scores.cpu().numpy(), states.cpu().numpy()

        start = np.zeros(self.state_size, dtype=np.float32)
        return beam_search(self.grammar, scene, step, start, self.settings.beam_size)
