"""IRNet's question and schema encoders (Guo et al. 2019)."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from sketchsql.inference.features import LITERAL_TRAITS, SCHEMA_TRAITS, WORD_SHAPES
from sketchsql.inference.settings import Settings
from sketchsql.inference.typed_spans import MATCH_TRAITS, Match, SpanType
from sketchsql.networks.encoder import Encoded, literal_vectors
from sketchsql.networks.layers import BiLSTM, FeedForward, masked_softmax, rows_at
from sketchsql.networks.readers import Reader

SHARPNESS = 10.0
"""Cosines are scaled by this before their softmax."""
NO_MENTION = 0.45
"""The cosine of a null span, which draws the attention of an item that the question does not mention."""


class MeanReader(Reader):
    """Frozen word vectors, shared by the question and the schema. A name is the mean of its words."""

    def __init__(self, settings: Settings, vector_size: int) -> None:
        super().__init__()
        self.token_size = settings.width
        self.project = nn.Sequential(
            nn.Dropout1d(settings.word_dropout),
            nn.Dropout(settings.dropout),
            nn.Linear(vector_size, settings.width, bias=False),
        )
        nn.init.orthogonal_(self.project[-1].get_parameter("weight"), gain=2)  # keeps the vectors' cosines

    def forward(self, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        vectors, words = self.project(inputs["vectors"]), inputs["name_words"]
        names = rows_at(vectors, words).sum(2) / (words > 0).sum(2, keepdim=True).clamp(min=1)
        return rows_at(vectors, inputs["token_words"]), names


class SpanEncoder(nn.Module):
    """A Bi-LSTM reads typed spans. An item is its name, its type, and the spans weighted by cosine.

    Each token gets its span's state, so that any head can stand on this encoder.
    """

    def __init__(self, settings: Settings, reader: Reader) -> None:
        super().__init__()
        width = settings.width
        self.reader = reader
        self.linking = settings.linking
        self.to_width = nn.Identity() if reader.token_size == width else nn.Linear(reader.token_size, width)
        self.word_shapes = nn.Linear(WORD_SHAPES, width)
        self.question = BiLSTM(width, width)
        self.schema_traits = nn.Linear(SCHEMA_TRAITS, width)
        self.as_context = nn.Linear(width, width, bias=False)
        self.as_table = nn.Linear(width, width, bias=False)
        self.feed_forward = FeedForward(width, settings.feed_forward, settings.dropout)
        self.token_norm, self.item_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.literal_ends = nn.Linear(width, 2 * width)
        self.literal_traits = nn.Linear(LITERAL_TRAITS, width)
        self.dropout = nn.Dropout(settings.dropout)
        if self.linking:
            self.span_type_embedding = nn.Embedding(len(SpanType), width)
            self.item_types = nn.Linear(MATCH_TRAITS, width)
            self.schema_types = nn.Linear(SCHEMA_TRAITS, width, bias=False)
            self.match_bias = nn.Parameter(torch.linspace(0, 0.5, len(Match))[:, None])
            nn.init.normal_(self.span_type_embedding.weight, std=0.5)
            nn.init.normal_(self.item_types.weight, std=0.25)

    def forward(self, inputs: Mapping[str, Tensor]) -> Encoded:
        token_mask, item_mask, token_spans = inputs["token_mask"], inputs["item_mask"], inputs["token_spans"]
        words, names = self.reader(inputs)
        words, traits = self.to_width(words), inputs["item_traits"][..., :SCHEMA_TRAITS]
        members = (
            token_spans[:, None] == torch.arange(words.shape[1], device=words.device)[:, None]
        ) & token_mask[:, None]
        means = _shares(members)
        cosines = _unit(names) @ _unit(rows_at(means @ words, token_spans)).transpose(1, 2)
        words = words + self.word_shapes(inputs["token_traits"][..., :WORD_SHAPES])
        items = names + self.schema_traits(traits)
        if self.linking:
            matches = inputs["matches"]
            matched = _shares((matches > Match.OVERLAPPED).transpose(1, 2)) @ traits
            words = words + self.span_type_embedding(inputs["token_types"]) + self.schema_types(matched)
            items = items + self.item_types(inputs["match_traits"])
            cosines = cosines + nn.functional.embedding(matches, self.match_bias)[..., 0]
        spans = self.question(means @ words, token_spans.max(1).values + 1)
        tokens = rows_at(self.dropout(self.token_norm(spans)), token_spans)

        cosines = nn.functional.pad(cosines, (1, 0), value=NO_MENTION)
        present = torch.cat([token_mask[:, :1], token_mask], 1)[:, None]
        items = items + masked_softmax(SHARPNESS * cosines, present)[..., 1:] @ self.as_context(tokens)
        items = self.item_norm(
            self.feed_forward(items + rows_at(self.as_table(items), inputs["item_tables"]))
        )
        literals = literal_vectors(self.literal_ends(tokens), self.literal_traits, inputs)
        return Encoded(tokens, items, literals, token_mask, item_mask, inputs["literal_mask"])


def _shares(members: Tensor) -> Tensor:
    """Weights that take the mean along the last axis."""
    weights = members.float()
    return weights / weights.sum(-1, keepdim=True).clamp(min=1)


def _unit(vectors: Tensor) -> Tensor:
    return vectors * (vectors.square().sum(-1, keepdim=True) + 1e-4).rsqrt()
