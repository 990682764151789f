"""A pretrained, BERT-like encoder as the reader under the Bi-LSTM."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from sketchsql.data.errors import InputError
from sketchsql.inference.lexicon import WordPieces
from sketchsql.inference.relations import RELATIONS
from sketchsql.inference.settings import Settings
from sketchsql.networks.layers import MASKED, rows_at
from sketchsql.networks.readers import Reader, VectorReader

FAMILIES = ("bert", "distilbert", "electra", "roberta", "xlm-roberta")


class ByteEmbedding(nn.Module):
    """Frozen embeddings at a byte a number, in training too, so that shipping them loses nothing."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.scales = nn.Buffer(table.abs().amax(1, keepdim=True).clamp(min=1e-4) / 127)
        self.table = nn.Buffer((table / self.scales).round().clamp(-127, 127).to(torch.int8))

    def forward(self, pieces: Tensor) -> Tensor:
        return self.table[pieces].float() * self.scales[pieces]


class PretrainedReader(Reader):
    """Positions restart at each name, and a learned bias for each relation shows what belongs together.

    So the order of the schema does not matter, and its size is not bound by the encoder's 512 positions.
    """

    def __init__(self, settings: Settings, pretrained: Any) -> None:
        super().__init__()
        config = pretrained.config
        self.pretrained = pretrained
        self.token_size = config.hidden_size
        self.first_position = config.pad_token_id + 1 if "roberta" in config.model_type else 0
        self.has_segments = getattr(config, "type_vocab_size", 0) > 1
        self.relation_bias = nn.Parameter(torch.zeros(RELATIONS + 1, config.num_attention_heads))
        self.to_items = nn.Linear(config.hidden_size, settings.width)
        pretrained.set_input_embeddings(ByteEmbedding(pretrained.get_input_embeddings().weight.detach()))
        pretrained.pooler = None

    @classmethod
    def fetch(cls, settings: Settings) -> tuple[PretrainedReader, WordPieces]:
        """By the public name, or from the folder, in `settings.encoder`."""
        name = settings.encoder
        try:
            config = transformers.AutoConfig.from_pretrained(name)
            if config.model_type not in FAMILIES:
                raise InputError(f"{name} is a {config.model_type} model. These work: {', '.join(FAMILIES)}.")
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
            model = transformers.AutoModel.from_pretrained(name, config=_tuned(config), use_safetensors=True)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot load the encoder {name}: {str(error).splitlines()[0]}") from None
        return cls(settings, model.float()), WordPieces(tokenizer.backend_tokenizer.to_str().encode())

    @classmethod
    def untrained(cls, settings: Settings, architecture: bytes) -> PretrainedReader:
        """The same shape, with no download, for weights to be loaded into."""
        config = transformers.AutoConfig.for_model(**json.loads(architecture))
        return cls(settings, transformers.AutoModel.from_config(_tuned(config)))  # type: ignore[no-untyped-call]

    def architecture(self) -> bytes:
        return str(self.pretrained.config.to_json_string()).encode()

    def forward(self, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        owners = inputs["piece_owners"]
        relations = nn.functional.pad(inputs["relations"], (1, 0, 1, 0), value=RELATIONS)
        between_pieces = rows_at(rows_at(relations, owners).transpose(1, 2), owners).transpose(1, 2)
        # Scaled up because it starts from zero and has few steps in which to matter.
        bias = nn.functional.embedding(between_pieces, 10 * self.relation_bias).permute(0, 3, 1, 2)
        states = self.pretrained(
            input_ids=inputs["pieces"],
            position_ids=inputs["piece_positions"] + self.first_position,
            attention_mask=bias + (~inputs["piece_mask"])[:, None, None] * MASKED,
            **({"token_type_ids": inputs["piece_segments"]} if self.has_segments else {}),
        ).last_hidden_state
        token_mask, item_mask = inputs["token_mask"], inputs["item_mask"]
        tokens = _means(states, owners, token_mask.long().cumsum(1))
        items = _means(states, owners, item_mask.long().cumsum(1) + token_mask.sum(1, keepdim=True))
        return tokens, self.to_items(items)


class CombinedReader(VectorReader):
    """Word vectors plus the pretrained encoder's states.

    The sum starts as the vectors alone, so an encoder can go under a model that is already trained.
    """

    VECTOR_DROPOUT = 0.25
    """Hiding a question's vectors now and then makes the network rely on the encoder as well."""

    def __init__(self, settings: Settings, vector_size: int, contextual: PretrainedReader) -> None:
        super().__init__(settings, vector_size)
        self.contextual = contextual
        self.to_tokens = nn.Linear(contextual.token_size, vector_size)
        for parameter in (*self.to_tokens.parameters(), *contextual.to_items.parameters()):
            parameter.data *= 0.2

    def architecture(self) -> bytes:
        return self.contextual.architecture()

    def forward(self, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        tokens, items = super().forward(inputs)
        if self.training:
            tokens = tokens * (torch.rand(len(tokens), 1, 1, device=tokens.device) > self.VECTOR_DROPOUT)
        token_states, item_states = self.contextual(inputs)
        return tokens + self.to_tokens(token_states), items + item_states


def _means(states: Tensor, owners: Tensor, wanted: Tensor) -> Tensor:
    """The mean of the pieces of each wanted owner."""
    owns = (wanted[:, :, None] == owners[:, None]).to(states.dtype)
    return owns @ states / owns.sum(2, keepdim=True).clamp(min=1)


def _tuned(config: Any) -> Any:
    """Plain attention exports to the fastest graph, and dropout on its weights is slow on a CPU."""
    config._attn_implementation = "eager"
    config.attention_probs_dropout_prob = 0.0
    return config
