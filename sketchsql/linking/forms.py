"""Other ways of saying a value: French for France, female for F."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from sketchsql.data.values_text import index_key, squash, words_of

LONGEST_CODE = 2


class Form(NamedTuple):
    said: list[str]
    stored: list[str]
    key: str
    """Of the stored form."""
    column_words: frozenset[str]
    """If either form is a short code, the column's name must have one of these."""


@cache
def other_forms() -> dict[str, list[Form]]:
    """By the index key of what the question says."""
    forms: defaultdict[str, list[Form]] = defaultdict(list)
    heading: frozenset[str] = frozenset()
    for line in files("sketchsql.linking").joinpath("forms.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = frozenset(line.strip("[]").split())
        elif not line.startswith("#"):
            group = [
                (words_of(form), index_key(squash(form)), len(form) <= LONGEST_CODE)
                for form in line.split(", ")
            ]
            for said, said_key, said_is_code in group:
                for stored, key, is_code in group:
                    if stored != said and len(said[0]) > 1:
                        forms[said_key].append(
                            Form(said, stored, key, heading if is_code or said_is_code else frozenset())
                        )
    return dict(forms)
