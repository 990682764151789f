"""Layers that encoders and heads share."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

MASKED = -1e4


def rows_at(rows: Tensor, positions: Tensor) -> Tensor:
    """[batch, n, size] and [batch, ...] -> [batch, ..., size]."""
    if len(rows) == 1:  # as in every exported graph, which this keeps short
        return nn.functional.embedding(positions, rows.squeeze(0))
    starts = torch.arange(rows.shape[0], device=rows.device) * rows.shape[1]
    return nn.functional.embedding(
        positions + starts.view(-1, *[1] * (positions.dim() - 1)), rows.flatten(0, 1)
    )


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, MASKED).softmax(-1)


class BiLSTM(nn.Module):
    def __init__(self, input_size: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_size, width // 2, batch_first=True, bidirectional=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]

    def last(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Each direction's last state."""
        forwards, backwards = self(inputs, lengths).chunk(2, -1)
        return torch.cat([rows_at(forwards, lengths - 1), backwards[:, 0]], -1)


class FeedForward(nn.Module):
    def __init__(self, width: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, inner),
            nn.ReLU(),
            nn.Linear(inner, width),
            nn.Dropout(dropout),
        )

    def forward(self, states: Tensor) -> Tensor:
        change: Tensor = self.layers(states)
        return states + change


class RelationAwareLayer(nn.Module):
    """Self-attention in which each pair's relation shifts the key and the value (Wang et al. 2020)."""

    def __init__(self, width: int, heads: int, inner: int, relations: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.head_size = heads, width // heads
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)
        self.relation_keys = nn.Parameter(torch.randn(self.head_size, relations) * 0.5)
        self.relation_values = nn.Parameter(torch.randn(relations, self.head_size) * 0.5)
        self.relation_bias = nn.Parameter(torch.randn(heads, 1, relations))
        self.merge = nn.Sequential(nn.Linear(width, width), nn.Dropout(dropout))
        self.feed_forward = FeedForward(width, inner, dropout)

    def forward(self, states: Tensor, relations: Tensor, one_hot: Tensor, padding: Tensor) -> Tensor:
        """`relations` is [batch, head, n, n], `one_hot` [batch, n, n, relation], `padding` a score to add."""
        projected = self.project(self.norm(states)).view(states.shape[0], -1, 3, self.heads, self.head_size)
        query, key, value = projected.permute(2, 0, 3, 1, 4).unbind(0)
        query = query * self.head_size**-0.5
        by_relation = query @ self.relation_keys + self.relation_bias
        weights = (query @ key.transpose(2, 3) + by_relation.gather(3, relations) + padding).softmax(-1)
        attended = (weights @ value).transpose(1, 2) + weights.transpose(
            1, 2
        ) @ one_hot @ self.relation_values
        result: Tensor = self.feed_forward(states + self.merge(attended.flatten(2)))
        return result
