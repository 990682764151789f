"""Reasons not to trust a query."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Ground(StrEnum):
    WORDING = "wording"  # it may ask for what Query cannot say
    UNUSED_VALUE = "unused_value"  # a cell, a proper name, a number or a period
    UNUSED_NAME = "unused_name"
    UNKNOWN_WORD = "unknown_word"
    LOOSE_WORD = "loose_word"  # matched nothing, but seems only to connect what did match
    ABSENT_VALUE = "absent_value"
    MISPLACED_VALUE = "misplaced_value"  # absent from its column, and present in another
    GUESSED_VALUE = "guessed_value"
    GUESSED_KEY = "guessed_key"  # one of several between two tables
    UNMET_REQUEST = "unmet_request"  # a negation, a median, "per month"
    UNMET_HINT = "unmet_hint"  # a word that usually calls for a construct, but not always
    WRONG_TYPE = "wrong_type"
    ODD_SHAPE = "odd_shape"

    @property
    def is_serious(self) -> bool:
        """With one of these, no confidence makes an answer `answered`."""
        return self not in (Ground.LOOSE_WORD, Ground.UNMET_HINT)


@dataclass(frozen=True)
class Doubt:
    ground: Ground
    note: str = ""
