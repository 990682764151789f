"""Other ways of saying a value: French for France, female for F."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import permutations
from typing import NamedTuple

from sketchsql.data.values_text import index_key, same_spelling, squash, words_of

LONGEST_CODE = 2
_ONE_MEANING = frozenset({"country", "nationality", "citizenship", "state", "province", "sex", "gender"})
_NARROWER = (["boy"], ["girl"], ["korea"])


class Form(NamedTuple):
    said: list[str]
    stored: list[str]
    key: str
    """Of the stored form."""
    heading: frozenset[str]
    """Words in the names of the columns that hold such values."""
    has_code: bool
    """Whether either form is so short that it counts only in such a column."""


@cache
def other_forms() -> dict[str, list[Form]]:
    """By the index key of what the question says."""
    forms: defaultdict[str, list[Form]] = defaultdict(list)
    heading: frozenset[str] = frozenset()
    for line in files("sketchsql.linking").joinpath("forms.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = frozenset(line.strip("[]").split())
        elif not line.startswith("#"):
            group = [(words_of(form), index_key(squash(form)), len(form)) for form in line.split(", ")]
            for (said, said_key, said_size), (stored, key, size) in permutations(group, 2):
                if len(said[0]) > 1:
                    forms[said_key].append(
                        Form(said, stored, key, heading, min(said_size, size) <= LONGEST_CODE)
                    )
    return dict(forms)


def equivalents(text: str, column_words: Iterable[str]) -> list[str]:
    """The forms that can only mean the same in such a column, as "US" and "United States" do in a country."""
    words, subjects = words_of(text), _ONE_MEANING.intersection(column_words)
    return [
        " ".join(form.stored)
        for form in other_forms().get(index_key(squash(text)), ())
        if subjects & form.heading
        and same_spelling(form.said, words)
        and words not in _NARROWER
        and form.stored not in _NARROWER
    ]
