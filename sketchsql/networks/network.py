"""An encoder with its heads."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias, cast

import torch
from torch import Tensor, nn

from sketchsql.context import Context
from sketchsql.data.errors import InputError
from sketchsql.heads.scene import Scene
from sketchsql.inference.features import Featurizer, padded
from sketchsql.inference.lexicon import Lexicon, WordVectors
from sketchsql.inference.parse import Parse
from sketchsql.inference.pooling import consulted, pooled
from sketchsql.inference.settings import Settings
from sketchsql.linking.links import Linking
from sketchsql.networks.encoder import Answerable, Encoded, Encoder
from sketchsql.networks.head import Head
from sketchsql.networks.readers import Reader, VectorReader
from sketchsql.networks.semql import SemQLHead
from sketchsql.networks.sketch import SketchHead
from sketchsql.networks.span_encoder import MeanReader, SpanEncoder
from sketchsql.networks.uses import Uses
from sketchsql.query import tree as q

HeadTypes: TypeAlias = Mapping[str, Callable[[Settings], Head]]
HEADS: HeadTypes = {"sketch": SketchHead, "semql": SemQLHead}


class Labelled(NamedTuple):
    scene: Scene
    query: q.Query | None
    """None for a question that cannot be answered."""


class Network(nn.Module):
    """Called on a batch, it gives the mean loss. It is also a Parser, for models that are not exported."""

    def __init__(
        self, settings: Settings, lexicon: Lexicon, reader: Reader, head_types: HeadTypes = HEADS
    ) -> None:
        super().__init__()
        if unknown := set(settings.heads) - set(head_types):
            raise InputError(f"There is no head {unknown.pop()!r}. The heads are: {', '.join(head_types)}.")
        self.settings = settings
        self.featurizer = Featurizer(settings, lexicon)
        self.encoder = SpanEncoder(settings, reader) if settings.span_encoder else Encoder(settings, reader)
        self.answerable = Answerable(settings.width)
        self.uses = Uses(settings.width) if settings.predict_uses else None
        self.head_modules = nn.ModuleDict({name: head_types[name](settings) for name in settings.heads})

    @classmethod
    def on_vectors(cls, settings: Settings, vectors: WordVectors, head_types: HeadTypes = HEADS) -> Network:
        reader = (MeanReader if settings.span_encoder else VectorReader)(settings, vectors.size)
        return cls(settings, vectors, reader, head_types)

    @property
    def heads(self) -> dict[str, Head]:
        return {name: cast(Head, head) for name, head in self.head_modules.items()}

    @property
    def use_labels(self) -> bool:
        return self.settings.use_labels

    def inputs(self, scenes: Sequence[Scene]) -> dict[str, Tensor]:
        device = next(self.parameters()).device
        batch = padded([self.featurizer(scene) for scene in scenes])
        return {name: torch.from_numpy(array).to(device) for name, array in batch.items()}

    def forward(self, batch: Sequence[Labelled]) -> Tensor:
        encoded: Encoded = self.encoder(self.inputs([example.scene for example in batch]))
        logits = self.answerable(encoded).float()
        can_answer = logits.new_tensor([example.query is not None for example in batch])
        loss = nn.functional.binary_cross_entropy_with_logits(logits, can_answer, reduction="sum")
        gold = {row: example.query for row, example in enumerate(batch) if example.query is not None}
        if gold:
            encoded, scenes = encoded.select(list(gold)), [batch[row].scene for row in gold]
            queries = list(gold.values())
            for head in self.heads.values():
                loss = loss + head.loss(encoded, scenes, queries)
            if self.uses:
                loss = loss + self.uses.loss(encoded, scenes, queries)
        return loss / len(batch)

    @torch.no_grad()
    def parse(self, linking: Linking, context: Context) -> Parse:
        self.eval()
        scene = Scene.narrowed(linking, context, self.settings.max_columns)
        encoded = self.encoder(self.inputs([scene]))
        found = consulted(self.heads, lambda name: self.heads[name].decode(encoded, scene))
        return pooled(found, float(self.answerable(encoded)))
