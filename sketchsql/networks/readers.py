"""The first stage of encoding: a vector for each of the question's tokens and each item's name."""

from __future__ import annotations

from collections.abc import Mapping

from torch import Tensor, nn

from sketchsql.inference.settings import Settings
from sketchsql.networks.layers import BiLSTM, rows_at


class Reader(nn.Module):
    """Returns tokens [batch, n, token_size] and items [batch, n, the model's width]."""

    token_size: int

    def architecture(self) -> bytes:
        """What a model folder needs, beyond its settings, to build this reader again."""
        return b""


class VectorReader(Reader):
    """Frozen word vectors, with a Bi-LSTM over each name."""

    def __init__(self, settings: Settings, vector_size: int) -> None:
        super().__init__()
        self.token_size, self.item_size = vector_size, settings.width
        self.dropout = nn.Dropout(settings.dropout)
        self.word_dropout = nn.Dropout1d(settings.word_dropout)
        self.names = BiLSTM(vector_size, settings.width)

    def forward(self, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        vectors = self.dropout(self.word_dropout(inputs["vectors"]))
        words = inputs["name_words"]
        lengths = (words > 0).sum(-1).clamp(min=1)
        names = self.names.last(rows_at(vectors, words).flatten(0, 1), lengths.flatten())
        return rows_at(vectors, inputs["token_words"]), names.view(words.shape[0], -1, self.item_size)
