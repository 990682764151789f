"""The ways in which different firms would name and store the same tables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from sketchsql.data.names import singular
from sketchsql.synthesis.blueprints import PRIMARY_KEY, TablePlan, vocabulary

_CASES: dict[str, Callable[[Sequence[str]], str]] = {
    "snake": "_".join,
    "Pascal": lambda words: "".join(map(str.capitalize, words)),
    "camel": lambda words: words[0] + "".join(map(str.capitalize, words[1:])),
    "UPPER": lambda words: "_".join(words).upper(),
    "Title_Snake": lambda words: "_".join(map(str.capitalize, words)),
    "With Spaces": lambda words: " ".join(map(str.capitalize, words)),
}
_CASE_WEIGHTS = (10, 5, 2, 2, 1, 1)
_FLAGS = (
    ("BOOLEAN", 1, 0),
    ("INTEGER", 1, 0),
    ("CHAR(1)", "Y", "N"),
    ("TEXT", "yes", "no"),
    ("TEXT", "true", "false"),
)
_WAREHOUSE = "dim or fact"


@dataclass(frozen=True)
class HouseStyle:
    case: str = "snake"
    singular_tables: bool = False
    table_prefix: str = ""
    abbreviated: bool = False
    key_word: str = "id"
    named_primary_keys: bool = False
    """customer_id, and not id."""
    named_labels: bool = False
    """customer_name, and not name."""
    flag: tuple[str, str | int, str | int] = _FLAGS[0]
    """The declared type of a flag, and how it spells yes and no."""
    dates_as_text: bool = False
    declares_keys: bool = True

    @classmethod
    def draw(cls, rng: Random) -> HouseStyle:
        prefix = rng.choices(("", "tbl", _WAREHOUSE), (8, 1, 1))[0]
        key_word = "key" if prefix == _WAREHOUSE and rng.random() < 0.5 else "id"
        return cls(
            case=rng.choices(list(_CASES), _CASE_WEIGHTS)[0],
            singular_tables=rng.random() < 0.4,
            table_prefix=prefix,
            abbreviated=rng.random() < 0.2,
            key_word=key_word,
            named_primary_keys=key_word == "key" or rng.random() < 0.5,
            named_labels=rng.random() < 0.3,
            flag=rng.choice(_FLAGS),
            dates_as_text=rng.random() < 0.4,
            declares_keys=rng.random() < 0.8,
        )

    def table_name(self, table: TablePlan) -> str:
        words = _one_row(table) if self.singular_tables else table.name.split("_")
        prefix = self.table_prefix
        if prefix == _WAREHOUSE:
            prefix = "dim" if table.display_columns else "fact"
        return _CASES[self.case]([prefix, *words] if prefix else words)

    def column_name(self, table: TablePlan, column: str) -> str:
        words = column.split("_")
        if (column == PRIMARY_KEY and self.named_primary_keys) or (
            self.named_labels and column in ("name", "status")
        ):
            words = [*_one_row(table), column]
        if words[-1] == PRIMARY_KEY:
            words[-1] = self.key_word
        elif self.abbreviated:
            words = [vocabulary().abbreviations.get(word, word) for word in words]
        return _CASES[self.case](words)

    def other_name(self, name: str) -> str:
        """For a view, or a column that one computes."""
        return _CASES[self.case](name.split("_"))


def _one_row(table: TablePlan) -> list[str]:
    *words, last = table.name.split("_")
    return [*words, singular(last)]
