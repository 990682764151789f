"""The sketch head: column attention, and a classifier for every slot (Cao et al. 2020)."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from sketchsql.heads.sketch.blocks import SketchGrammar
from sketchsql.heads.sketch.slots import Clause, Role
from sketchsql.heads.steps import MARKS
from sketchsql.inference.settings import Settings
from sketchsql.networks.encoder import Encoded
from sketchsql.networks.grammar_head import GrammarHead, Memory
from sketchsql.networks.layers import MASKED, FeedForward, masked_softmax, rows_at


class ColumnAttention(nn.Module):
    """For each clause and column: `W1 E_Q|col + W2 E_col`; E_Q|col is the question as a column sees it."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.from_tokens = nn.Linear(width, len(Clause) * 2 * size)
        self.from_items = nn.Linear(width, (len(Clause) + 1) * size)

    def forward(self, encoded: Encoded) -> Tensor:
        batch = encoded.tokens.shape[0]
        tokens = self.from_tokens(encoded.tokens).view(batch, -1, len(Clause), 2 * self.size).transpose(1, 2)
        items = self.from_items(encoded.items).view(batch, -1, len(Clause) + 1, self.size).transpose(1, 2)
        keys, values = tokens.chunk(2, -1)
        scores = items[:, :1] @ keys.transpose(2, 3) * self.size**-0.5
        attended: Tensor = masked_softmax(scores, encoded.token_mask[:, None, None]) @ values + items[:, 1:]
        return attended


class SketchHead(GrammarHead):
    """A slot knows its clause and its column. Beyond the paper, an LSTM adds the slots filled so far."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(SketchGrammar(settings.paper_sketch), settings)
        width = settings.width
        self.full = not settings.paper_sketch
        self.heads = 4 if self.full else 1
        self.head_size = width // self.heads
        self.state_size = 2 * width
        size = width // 4 if self.full else width // 2
        self.dropout = nn.Dropout(settings.dropout)

        self.slot_embedding = nn.Embedding(len(self.grammar.slots) * len(Clause), width)
        self.role_embedding = nn.Embedding(len(Role), width)
        self.column_attention = ColumnAttention(width, size)
        self.clause_weights = nn.Embedding(len(Clause), size)
        self.as_focus = nn.Linear(width, width)
        self.keys_and_values = nn.Linear(width, 2 * width)
        self.query = nn.Linear(width, width)
        self.merge = nn.Linear(width, width)
        self.feed_forward = FeedForward(width, settings.feed_forward, settings.dropout)
        self.norm = nn.LayerNorm(width)
        self.to_symbols = nn.Linear(width, len(self.grammar.symbols))
        self.to_columns = nn.Linear(width, size)
        for embedding in (self.slot_embedding, self.role_embedding):
            nn.init.normal_(embedding.weight, std=0.5)
        nn.init.normal_(self.clause_weights.weight, std=size**-0.5)
        if self.full:
            self.symbol_vectors = nn.Parameter(torch.randn(len(self.grammar.symbols), width) * 0.7)
            self.history = nn.LSTM(width, width)
            self.history_norm = nn.LayerNorm(width)
            self.to_pointer = nn.Linear(width, width)
            self.attention_marks = nn.Linear(width, self.heads * 2 * MARKS)
            self.pointer_marks = nn.Linear(width, 2 * MARKS)

    def prepare(self, encoded: Encoded) -> Memory:
        seen, mask = encoded.tokens, encoded.token_mask
        if self.full:
            seen, mask = torch.cat([seen, encoded.items], 1), torch.cat([mask, encoded.item_mask], 1)
        keys, values = self._split_heads(self.keys_and_values(seen), 2 * self.head_size).chunk(2, -1)
        pointed = torch.cat([encoded.items, encoded.literals], 1)
        # Items and literals share one table of marks, the items in its upper half for attention and pointers.
        kinds = [mask.long() * kind for mask, kind in zip(encoded[3:], (0, MARKS, 0), strict=True)]
        return {
            "keys": keys.transpose(2, 3) * self.head_size**-0.5,
            "values": values,
            "padding": (~mask)[:, None, None].to(keys.dtype) * MASKED,
            "focus": nn.functional.pad(self.as_focus(encoded.items), (0, 0, 1, 0)),
            "columns": self.column_attention(encoded).flatten(2),
            "pointed": pointed,
            "pointer_keys": pointed.transpose(1, 2) * pointed.shape[2] ** -0.5,
            "mark_kinds": torch.cat(kinds, 1)[:, None],
        }

    def _split_heads(self, states: Tensor, size: int) -> Tensor:
        return states.view(states.shape[0], -1, self.heads, size).transpose(1, 2)

    def forward(self, memory: Memory, slots: Tensor, previous: Tensor, marks: Tensor) -> Tensor:
        asked = self._asked(memory, slots)
        if self.full:
            history, _ = self.history(self.dropout(asked + self._answered(memory, previous)).transpose(0, 1))
            asked = asked + self.history_norm(history.transpose(0, 1))
        return self._score(memory, slots, marks, asked)

    def step(
        self, memory: Memory, slots: Tensor, previous: Tensor, marks: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        asked = self._asked(memory, slots)
        if self.full:
            hidden, cell = (part.contiguous() for part in state[None].chunk(2, -1))
            history, after = self.history(asked + self._answered(memory, previous), (hidden, cell))
            asked, state = asked + self.history_norm(history), torch.cat(after, -1)[0]
        return self._score(memory, slots, marks, asked)[0], state

    def _asked(self, memory: Memory, slots: Tensor) -> Tensor:
        slot, focus, clause, role = slots.unbind(-1)
        asked: Tensor = self.slot_embedding(slot * len(Clause) + clause) + self.role_embedding(role)
        return asked + rows_at(memory["focus"], focus)

    def _answered(self, memory: Memory, previous: Tensor) -> Tensor:
        symbols = len(self.grammar.symbols)
        return previous[..., :symbols] @ self.symbol_vectors + previous[..., symbols:] @ memory["pointed"]

    def _score(self, memory: Memory, slots: Tensor, marks: Tensor, asked: Tensor) -> Tensor:
        marks = marks + memory["mark_kinds"]
        scores = self._split_heads(self.query(asked), self.head_size) @ memory["keys"] + memory["padding"]
        if self.full:
            seen_marks = marks[:, None, :, : scores.shape[3]].expand(-1, self.heads, -1, -1)
            scores = scores + self._split_heads(self.attention_marks(asked), 2 * MARKS).gather(3, seen_marks)
        attended = (scores.softmax(-1) @ memory["values"]).transpose(1, 2).flatten(2)
        filled = self.norm(self.feed_forward(asked + self.dropout(self.merge(attended))))

        clause = slots[..., 2]
        columns = rows_at(memory["columns"], clause).view(*clause.shape, -1, self.to_columns.out_features)
        hidden = torch.tanh(columns + self.to_columns(filled)[:, :, None])
        by_column_attention = (hidden @ self.clause_weights(clause)[..., None])[..., 0]
        pointers = nn.functional.pad(by_column_attention, (0, memory["pointed"].shape[1] - hidden.shape[2]))
        if self.full:
            pointers = pointers + self.to_pointer(filled) @ memory["pointer_keys"]
            pointers = pointers + self.pointer_marks(filled).gather(2, marks[..., -pointers.shape[2] :])
        return torch.cat([self.to_symbols(filled), pointers], -1)
