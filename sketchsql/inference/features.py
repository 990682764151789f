"""A scene as the arrays that the encoder reads, the same in training and in use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from sketchsql.context import Context
from sketchsql.data.schema import ColumnType
from sketchsql.heads.scene import Item, Scene
from sketchsql.inference.lexicon import Arrays, Lexicon
from sketchsql.inference.relations import Mention, Structure, mentions, relations, structure
from sketchsql.inference.settings import Settings
from sketchsql.inference.typed_spans import span_arrays
from sketchsql.linking.concepts import Concepts
from sketchsql.linking.links import Candidate, LiteralKind
from sketchsql.query import tree as q

MAX_NAME_WORDS = 6
CONSTANTS = 6
WORD_SHAPES = 4
TOKEN_TRAITS = WORD_SHAPES + len(LiteralKind) + 2 * len(Mention)
SCHEMA_TRAITS = 10 + len(ColumnType) + 2
ITEM_TRAITS = SCHEMA_TRAITS + len(Mention) + 1
LITERAL_TRAITS = CONSTANTS + len(LiteralKind) + 11


@dataclass(frozen=True)
class _SchemaPart:
    """What the question does not change."""

    items: tuple[Item, ...]
    names: list[tuple[str, ...]]
    traits: NDArray[np.bool_]
    structure: NDArray[np.int64]


class Featurizer:
    def __init__(self, settings: Settings, lexicon: Lexicon, concepts: Concepts | None = None) -> None:
        self.settings = settings
        self.lexicon = lexicon
        self.concepts = concepts
        self._latest: WeakKeyDictionary[Context, _SchemaPart] = WeakKeyDictionary()

    def __call__(self, scene: Scene) -> Arrays:
        schema = self._latest.get(scene.context)
        if schema is None or schema.items != scene.items:
            schema = self._latest[scene.context] = self._schema_part(scene)
        words = [token.text for token in scene.linking.tokens]
        arrays = self.lexicon.arrays(words, schema.names)
        mentioned = mentions(scene, arrays.pop("similarity", None))
        is_table = schema.traits[:, 0]
        kinds = mentioned[:, :, None] == np.arange(len(Mention))
        in_words = kinds.any(1)
        table_named = in_words[scene.table_of, Mention.EXACT_NAME, None]
        token_traits = [_token_traits(scene, words), kinds[is_table].any(0), kinds[~is_table].any(0)]
        if self.settings.span_encoder:
            arrays |= span_arrays(scene, self.concepts, self.settings.linking)
        return arrays | {
            "token_mask": np.ones(len(words), dtype=np.bool_),
            "token_traits": np.concatenate(token_traits, 1, dtype=np.float32),
            "item_mask": np.ones(len(scene.items), dtype=np.bool_),
            "item_traits": np.concatenate([schema.traits, in_words, table_named], 1, dtype=np.float32),
            "relations": relations(mentioned, schema.structure, is_table),
            "literal_mask": np.ones(len(scene.literals), dtype=np.bool_),
            "literal_ends": np.array([(c.start, max(c.end - 1, 0)) for c in scene.literals]),
            "literal_traits": _literal_traits(scene.literals),
        }

    def _schema_part(self, scene: Scene) -> _SchemaPart:
        between = structure(scene)
        keys = [(between == kind).any(1) for kind in (Structure.KEY_REFERS, Structure.KEY_REFERRED)]
        traits = np.column_stack(
            [np.array([_item_traits(item, scene.context) for item in scene.items]), *keys]
        )
        return _SchemaPart(
            scene.items, [self._name(item, scene.context) for item in scene.items], traits, between
        )

    def _name(self, item: Item, context: Context) -> tuple[str, ...]:
        words = context.linker.words(item)[:MAX_NAME_WORDS] or ("?",)
        if self.settings.paper_sketch and isinstance(item, q.Column):
            return self._name(q.Rows(item.table), context) + words
        return words


def _item_traits(item: Item, context: Context) -> list[bool]:
    table = context.schema.table(item.table)
    of_table = [isinstance(item, q.Rows), table.role_of is not None, table.is_view]
    if isinstance(item, q.Rows):
        return of_table + [False] * (7 + len(ColumnType))
    column = table.column(item.name)
    first_text = next((c for c in table.columns if c.type == ColumnType.TEXT), None)
    return [
        *of_table,
        table.primary_key == (column.name,),
        column.name in table.primary_key,
        column.definition is not None,
        column is first_text,
        column is table.columns[0],
        column in table.columns[1:2],
        column.stored_as_text and column.type == ColumnType.NUMBER,
        *(column.type == kind for kind in ColumnType),
    ]


def _token_traits(scene: Scene, words: Sequence[str]) -> NDArray[np.bool_]:
    shapes = [
        (
            index > 0 and word[:1].isupper(),
            len(word) > 1 and word.isupper(),
            word[:1].isdigit(),
            word.isalpha(),
        )
        for index, word in enumerate(words)
    ]
    kinds = np.array([literal.kind for literal in scene.literals])[:, None] == np.arange(len(LiteralKind))
    return np.concatenate([np.array(shapes), scene.literal_spans.T @ kinds], 1)


def _literal_traits(literals: Sequence[Candidate]) -> NDArray[np.float32]:
    traits = np.zeros((len(literals), LITERAL_TRAITS), dtype=np.float32)
    traits[:CONSTANTS, :CONSTANTS] = np.eye(CONSTANTS)
    kinds, rest = traits[:, CONSTANTS:], traits[:, CONSTANTS + len(LiteralKind) :]
    for index, literal in enumerate(literals):
        kinds[index, literal.kind] = 1
        rest[index, min(literal.end - literal.start, 4)] = 1
        if literal.cells:
            rest[index, 4 + max(cell.match for cell in literal.cells.values())] = 1
        if isinstance(literal.value, q.Number):
            rest[index, 8 + (1800 <= literal.value.value <= 2100)] = 1
        elif isinstance(literal.value, q.Period):
            rest[index, 10] = 1
    return traits


def padded(examples: Sequence[Arrays]) -> Arrays:
    """Stack examples into a batch, padding every axis with zeros."""
    batch = {}
    for name, first in examples[0].items():
        shape = np.max([example[name].shape for example in examples], axis=0)
        batch[name] = np.zeros((len(examples), *shape), dtype=first.dtype)
        for row, example in enumerate(examples):
            batch[name][row][tuple(slice(size) for size in example[name].shape)] = example[name]
    return batch
