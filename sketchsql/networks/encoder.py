"""The encoder that every head shares: a Bi-LSTM over the question, then relation-aware layers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sketchsql.inference.features import CONSTANTS, ITEM_TRAITS, LITERAL_TRAITS, TOKEN_TRAITS
from sketchsql.inference.relations import RELATIONS
from sketchsql.inference.settings import Settings
from sketchsql.networks.layers import MASKED, BiLSTM, RelationAwareLayer, masked_softmax, rows_at
from sketchsql.networks.readers import Reader

TRAIT_SIZE = 32


class Encoded(NamedTuple):
    """Vectors [batch, n, width] for a Scene's tokens, items and literals, and masks [batch, n]."""

    tokens: Tensor
    items: Tensor
    literals: Tensor
    token_mask: Tensor
    item_mask: Tensor
    literal_mask: Tensor

    def select(self, rows: list[int]) -> Encoded:
        """Some of the batch, padded no further than they need."""
        lengths = [int(mask[rows].sum(1).max()) for mask in self[3:]] * 2
        return Encoded(*(part[rows, :length] for part, length in zip(self, lengths, strict=True)))


class Encoder(nn.Module):
    def __init__(self, settings: Settings, reader: Reader) -> None:
        super().__init__()
        width = settings.width
        self.reader = reader
        self.attention_heads = settings.attention_heads
        self.token_traits = nn.Linear(TOKEN_TRAITS, TRAIT_SIZE) if settings.linking else None
        self.item_traits = nn.Linear(ITEM_TRAITS, width) if settings.linking else None
        self.question = BiLSTM(reader.token_size + TRAIT_SIZE * settings.linking, width)
        self.layers = nn.ModuleList(
            RelationAwareLayer(
                width, settings.attention_heads, settings.feed_forward, RELATIONS, settings.dropout
            )
            for _ in range(settings.relation_layers)
        )
        self.token_norm, self.item_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.final_norm = nn.LayerNorm(width) if self.layers else None
        self.literal_ends = nn.Linear(width, 2 * width)
        self.literal_traits = nn.Linear(LITERAL_TRAITS, width)
        self.dropout = nn.Dropout(settings.dropout)
        if settings.paper_sketch:  # it points at no literals
            self.literal_ends.requires_grad_(False)
            self.literal_traits.requires_grad_(False)

    def forward(self, inputs: Mapping[str, Tensor]) -> Encoded:
        token_mask, item_mask = inputs["token_mask"], inputs["item_mask"]
        tokens, items = self.reader(inputs)
        if self.token_traits and self.item_traits:
            tokens = torch.cat([tokens, self.token_traits(inputs["token_traits"])], -1)
            items = items + self.item_traits(inputs["item_traits"])
        tokens = self.question(tokens, token_mask.sum(1))
        tokens, items = self.dropout(self.token_norm(tokens)), self.dropout(self.item_norm(items))
        if self.final_norm:
            tokens, items = map(self.final_norm, self._relate(tokens, items, inputs))
        literals = literal_vectors(self.literal_ends(tokens), self.literal_traits, inputs)
        return Encoded(tokens, items, literals, token_mask, item_mask, inputs["literal_mask"])

    def _relate(self, tokens: Tensor, items: Tensor, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Items are moved up against their question's last token, so that only the far end is padding."""
        relations = inputs["relations"]
        token_count = inputs["token_mask"].sum(1, keepdim=True)
        positions = torch.arange(relations.shape[1], device=relations.device)
        sources = torch.where(positions < token_count, positions, positions - token_count + tokens.shape[1])
        present = positions < token_count + inputs["item_mask"].sum(1, keepdim=True)
        states = rows_at(torch.cat([tokens, items], 1), sources * present)
        padding = (~present)[:, None, None].to(states.dtype) * MASKED
        one_hot = nn.functional.embedding(relations, torch.eye(RELATIONS, device=relations.device))
        relations = relations[:, None].expand(-1, self.attention_heads, -1, -1)
        for layer in self.layers:
            states = layer(states, relations, one_hot, padding)
        item_positions = (positions[: items.shape[1]] + token_count) * inputs["item_mask"]
        return states[:, : tokens.shape[1]], rows_at(states, item_positions)


def literal_vectors(as_ends: Tensor, embed_traits: nn.Module, inputs: Mapping[str, Tensor]) -> Tensor:
    """A literal is its traits, its first token and its last; `as_ends` holds each token in both parts."""
    as_first, as_last = as_ends.chunk(2, -1)
    ends, traits = inputs["literal_ends"], inputs["literal_traits"]
    has_words = 1 - traits[..., :CONSTANTS].sum(-1, keepdim=True)
    vectors: Tensor = embed_traits(traits)
    return vectors + (rows_at(as_first, ends[..., 0]) + rows_at(as_last, ends[..., 1])) * has_words


class Answerable(nn.Module):
    """Whether the question can be answered at all. One token, such as "why", can decide it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(width, width // 4), nn.ReLU(), nn.Linear(width // 4, 2))

    def forward(self, encoded: Encoded) -> Tensor:
        weight, vote = self.score(encoded.tokens).unbind(-1)
        logit: Tensor = (masked_softmax(weight, encoded.token_mask) * vote).sum(-1)
        return logit + 2  # most questions can be answered
