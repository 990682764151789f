"""Everything that decides what a model is and how it is trained. A model folder records it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from sketchsql.data.errors import InputError
from sketchsql.data.suggest import did_you_mean


@dataclass(frozen=True)
class Settings:
    # Inputs
    encoder: str = ""
    """A pretrained encoder's name or folder. Empty for word vectors."""
    keep_vectors: bool = False
    """Add the pretrained encoder's states to the word vectors, instead of replacing them."""
    use_labels: bool = False
    linking: bool = True
    max_columns: int = 90

    # Network
    heads: tuple[str, ...] = ("sketch",)
    paper_sketch: bool = False
    span_encoder: bool = False
    """IRNet's typed spans and encoders, in place of the relation-aware encoder."""
    memory_pointer: bool = True
    coarse_to_fine: bool = True
    """These two belong to the SemQL head."""
    predict_uses: bool = False
    """Also train the encoder to tell, apart from the heads, which tables and columns each clause uses."""
    width: int = 256
    relation_layers: int = 4
    attention_heads: int = 8
    feed_forward: int = 512
    dropout: float = 0.15
    word_dropout: float = 0.05
    beam_size: int = 4
    quantize: bool = True

    # Optimisation
    epochs: int = 16
    patience: int = 0
    """Stop after this many epochs without a better dev score; 0 never stops early."""
    seed: int = 1
    batch_size: int = 64
    optimizer: str = "muon"
    learning_rate: float = 2e-3
    encoder_learning_rate: float = 1.5e-4
    weight_decay: float = 0.1
    warmup_steps: int = 60
    decay_share: float = 0.6
    """The last part of training, over which the learning rate falls to zero."""
    label_smoothing: float = 0.05
    positive_weight: float = 3.0
    """The paper's alpha: the weight of a chosen column in the multi-label loss."""

    # What an epoch holds
    shares: Mapping[str, float] = field(default_factory=dict)
    """For an example file, by the end of its path, the share that each epoch draws. The default is 1."""
    least_from_file: int = 0
    """A file that would give an epoch fewer examples is repeated towards this many, five times at most."""
    reworded: float = 0.0
    """The share of the files' examples in which names are swapped for synonyms."""
    swapped: float = 0.0
    """The share of the files' examples that are asked about another column of the same table."""
    synthesized: int = 0
    """Pairs synthesized afresh each epoch on the examples' own databases."""
    business_synthesized: int = 0
    """The same, on the bundled business schemas."""
    business_written: float = 0.0
    """The share of the bundled, model-labelled questions on those schemas."""
    business_share: float = 1.0
    """The share of those schemas that an epoch draws. Each takes a moment to build."""
    sample_schemas: bool = True
    hide_cells: float = 0.05
    """The share of examples shown as if their database had no rows."""

    def updated(self, changes: Mapping[str, Any], origin: str) -> Settings:
        """A copy with `changes`, which are checked because they come from the file `origin`."""
        known = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        checked = {}
        for name, value in changes.items():
            if name not in known:
                raise InputError(f"{origin}: there is no setting {name!r}.{did_you_mean(name, known)}")
            checked[name] = _checked(value, known[name], f"{origin}: {name}")
        settings = replace(self, **checked)
        if problem := settings._problem():
            raise InputError(f"{origin}: {problem}")
        return settings

    def _problem(self) -> str | None:
        sizes = (
            "max_columns",
            "width",
            "attention_heads",
            "feed_forward",
            "beam_size",
            "epochs",
            "batch_size",
        )
        for name in sizes:
            if getattr(self, name) < 1:
                return f"{name} must be at least 1"
        shares = (
            "dropout",
            "word_dropout",
            "label_smoothing",
            "hide_cells",
            "decay_share",
            "reworded",
            "swapped",
        )
        for name in shares:
            if getattr(self, name) > 1:
                return f"{name} must be between 0 and 1"
        if not 0 < self.business_share <= 1:
            return "business_share must be above 0 and at most 1"
        if self.width % 4 or (self.relation_layers and self.width % self.attention_heads):
            return "width must be a multiple of 4 and of attention_heads"
        if self.span_encoder and self.relation_layers:
            return "span_encoder has no relation-aware layers: set relation_layers = 0"
        if self.optimizer not in ("muon", "adam"):
            return 'optimizer must be "muon" or "adam"'
        return None if self.heads else "heads must name at least one head"


def _checked(value: Any, current: Any, place: str) -> Any:
    if isinstance(current, tuple):
        if not isinstance(value, list | tuple) or not all(isinstance(part, str) for part in value):
            raise InputError(f"{place} must be a list of names")
        return tuple(value)
    if isinstance(current, Mapping):
        if not isinstance(value, Mapping):
            raise InputError(f"{place} must be a table of numbers")
        return {key: _checked(share, 1.0, f"{place}.{key}") for key, share in value.items()}
    if isinstance(current, float) and type(value) is int:
        value = float(value)
    if type(value) is not type(current):
        kind = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[type(current)]
        raise InputError(f"{place} must be {kind}, not {value!r}")
    if isinstance(value, int | float) and not value >= 0:
        raise InputError(f"{place} cannot be {value}")
    return value
