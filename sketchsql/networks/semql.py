"""The SemQL head: IRNet's decoder, with its memory-augmented pointer, coarse to fine (Guo et al. 2019)."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from sketchsql.heads.semql.derivation import MAX_POSITION, SemQLGrammar
from sketchsql.heads.semql.masks import Role
from sketchsql.heads.semql.productions import PRODUCTIONS
from sketchsql.heads.steps import MARKS
from sketchsql.inference.settings import Settings
from sketchsql.networks.encoder import Encoded
from sketchsql.networks.grammar_head import GrammarHead, Memory
from sketchsql.networks.layers import MASKED, FeedForward

HEADS = 4
HOPS = 2


class QuestionAttention(nn.Module):
    """One look at the question. With a memory, it can tell the words that earlier choices have used."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        width = settings.width
        self.norm = nn.LayerNorm(width)
        self.query, self.merge = nn.Linear(width, width), nn.Linear(width, width)
        self.mark_weights = nn.Linear(width, HEADS * MARKS) if settings.memory_pointer else None
        self.feed_forward = FeedForward(width, settings.feed_forward, settings.dropout)

    def forward(self, states: Tensor, memory: Memory, token_marks: Tensor) -> Tensor:
        asking = self.norm(states)
        scores = _by_head(self.query(asking)) @ memory["keys"] + memory["token_padding"]
        if self.mark_weights:
            marks = token_marks[:, None].expand(-1, HEADS, -1, -1)
            scores = scores + _by_head(self.mark_weights(asking)).gather(3, marks)
        context = (scores.softmax(-1) @ memory["values"]).transpose(1, 2).flatten(2)
        result: Tensor = self.feed_forward(states + self.merge(context))
        return result


class SemQLHead(GrammarHead):
    """An LSTM reads each action with the next node. Coarse to fine, the skeleton has an LSTM of its own.

    The context vector is not fed back, so training runs a whole tree through the LSTM in one call.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__(SemQLGrammar(settings.coarse_to_fine), settings)
        width, parents = settings.width, len(PRODUCTIONS) + 1
        sizes = torch.tensor([len(self.grammar.slots), parents, parents, MAX_POSITION + 1, len(Role)])
        self.node_embedding = nn.Embedding(int(sizes.sum()), width)
        self.node_offsets = nn.Buffer(sizes.cumsum(0) - sizes, persistent=False)
        self.symbol_vectors = nn.Parameter(torch.randn(len(self.grammar.symbols), width) * 0.7)
        self.summary = nn.Linear(width, width)
        self.as_chosen = nn.Linear(width, width)
        self.decoders = nn.ModuleList(nn.LSTM(width, width) for _ in range(1 + settings.coarse_to_fine))
        self.state_size = 2 * width * len(self.decoders)
        self.decoder_norm, self.norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.keys_and_values = nn.Linear(width, 2 * width)
        self.hops = nn.ModuleList(QuestionAttention(settings) for _ in range(HOPS))
        self.to_symbols = nn.Linear(width, len(self.grammar.symbols))
        self.to_pointer = nn.Linear(width, width)
        self.literal_marks = nn.Linear(width, MARKS)
        if settings.memory_pointer:
            self.gate, self.item_marks = nn.Linear(width, 1), nn.Linear(width, MARKS)
        self.dropout = nn.Dropout(settings.dropout)
        nn.init.normal_(self.node_embedding.weight, std=0.35)

    def prepare(self, encoded: Encoded) -> Memory:
        tokens, token_mask = encoded.tokens, encoded.token_mask
        keys, values = map(_by_head, self.keys_and_values(tokens).chunk(2, -1))
        weights = token_mask.to(tokens.dtype)[:, None]
        scale = tokens.shape[2] ** -0.5
        return {
            "summary": self.summary(weights @ tokens / weights.sum(2, keepdim=True)),
            "keys": keys.transpose(2, 3) * scale * HEADS**0.5,
            "values": values,
            "token_padding": (1 - weights[:, None]) * MASKED,
            "item_padding": (~encoded.item_mask)[:, None].to(tokens.dtype) * MASKED,
            "item_keys": encoded.items.transpose(1, 2) * scale,
            "literal_keys": encoded.literals.transpose(1, 2) * scale,
            "pointed": torch.cat([encoded.items, encoded.literals], 1),
        }

    def forward(self, memory: Memory, slots: Tensor, previous: Tensor, marks: Tensor) -> Tensor:
        node, inputs = self._inputs(memory, slots, previous)
        inputs = self.dropout(inputs).transpose(0, 1)
        history = self.decoders[0](inputs)[0].transpose(0, 1)
        if self.settings.coarse_to_fine:
            in_skeleton = slots[..., -1:] > 0
            longest = int(in_skeleton.sum(1).max())
            coarse = self.decoders[1](inputs[:longest])[0].transpose(0, 1)
            history = torch.where(
                in_skeleton, nn.functional.pad(coarse, (0, 0, 0, len(inputs) - longest)), history
            )
        return self._score(memory, slots, marks, node + self.decoder_norm(history))

    def step(
        self, memory: Memory, slots: Tensor, previous: Tensor, marks: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        node, inputs = self._inputs(memory, slots, previous)
        before = [part.contiguous() for part in torch.split(state[None], self.settings.width, -1)]
        after = [
            decoder(inputs, (before[2 * i], before[2 * i + 1]))[1] for i, decoder in enumerate(self.decoders)
        ]
        history = torch.where(slots[..., -1:] > 0, after[-1][0], after[0][0])
        scores = self._score(memory, slots, marks, node + self.decoder_norm(history))
        return scores[0], torch.cat([part for pair in after for part in pair], -1)[0]

    def _inputs(self, memory: Memory, slots: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        """The node to expand, and what the LSTM reads: that, the last action, and the question in brief."""
        node = self.node_embedding(torch.cat([slots[..., :1], slots[..., 2:-1]], -1) + self.node_offsets).sum(
            2
        )
        symbols = len(self.grammar.symbols)
        action = previous[..., :symbols] @ self.symbol_vectors
        action = action + self.as_chosen(previous[..., symbols:] @ memory["pointed"])
        return node, node + action + memory["summary"]

    def _score(self, memory: Memory, slots: Tensor, marks: Tensor, states: Tensor) -> Tensor:
        tokens, items = memory["keys"].shape[3], memory["item_keys"].shape[2]
        for hop in self.hops:
            states = hop(states, memory, marks[..., :tokens])
        states = self.norm(states)
        pointer = self.to_pointer(states)
        literals = pointer @ memory["literal_keys"] + self.literal_marks(states).gather(
            2, marks[..., tokens + items :]
        )
        columns = pointer @ memory["item_keys"]
        if self.settings.memory_pointer:
            item_marks = marks[..., tokens : tokens + items]
            columns = columns + self.item_marks(states).gather(2, item_marks) + memory["item_padding"]
            gated = _gated(columns, (item_marks % 2 > 0) | (item_marks >= 8), self.gate(states))
            columns = torch.where(slots[..., :1] == self.grammar.slot_ids["C"], gated, columns)
        return torch.cat([self.to_symbols(states), columns, literals], -1)


def _gated(scores: Tensor, remembered: Tensor, gate: Tensor) -> Tensor:
    """Log probabilities: the gate chooses between the memory and the rest, and a softmax within that set."""
    in_memory = scores.masked_fill(~remembered, MASKED).log_softmax(-1) - nn.functional.softplus(-gate)
    in_schema = scores.masked_fill(remembered, MASKED).log_softmax(-1) - nn.functional.softplus(gate)
    return torch.where(remembered, in_memory, in_schema)


def _by_head(states: Tensor) -> Tensor:
    return states.view(states.shape[0], states.shape[1], HEADS, -1).transpose(1, 2)
