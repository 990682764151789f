"""The imagined person who asks: their dice, their phrasebook and their words for the schema."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from random import Random
from typing import TypeVar

from sketchsql.context import Context
from sketchsql.query import tree as q
from sketchsql.query.named import MisusedName, expand
from sketchsql.synthesis import lexicon
from sketchsql.synthesis.fields import Field, Kind
from sketchsql.synthesis.phrasebook import Phrasebook
from sketchsql.synthesis.things import Thing, read_things

T = TypeVar("T")
SYNONYM_RATE = 0.33
THESAURUS_RATE = 0.3
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905


class Unsuited(Exception):
    """The schema lacks what this kind of question needs. Another is tried."""


def require(value: T | None) -> T:
    if not value:
        raise Unsuited
    return value


class Author:
    def __init__(self, context: Context, seed: int, today: date, held_out: bool = False) -> None:
        self.context = context
        self.today = today
        self.random = Random(f"{context.schema.name} {seed}")
        self.things = read_things(context)
        self.periods: dict[str, q.Period | None] = {}
        self._phrasebook = Phrasebook(self.random, held_out)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, options: Sequence[T], weight: Callable[[T], float] | None = None) -> T:
        weights = [weight(option) for option in options] if weight else None
        require(any(weights) if weights else options)
        return self.random.choices(options, weights)[0]

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.pick(list(weights), weights.__getitem__)

    def several(self, options: Sequence[T], count: int) -> list[T]:
        require(len(options) >= count)
        return self.random.sample(options, count)

    def first_suited(self, makers: Mapping[Callable[..., T], float], *arguments: object) -> T:
        """What a maker picked by weight makes of the arguments. Others are tried while it is unsuited."""
        left = dict(makers)
        while True:
            maker = self.weighted(left)
            try:
                return maker(self, *arguments)
            except Unsuited:
                del left[maker]

    def maybe_say(self, phrase: str, /, **slots: str | None) -> str | None:
        return self._phrasebook.word(phrase, slots)

    def say(self, phrase: str, /, **slots: str | None) -> str:
        if (text := self.maybe_say(phrase, **slots)) is None:
            raise Unsuited
        return text

    def can_expand(self, query: q.Query) -> bool:
        """Whether the query uses the hints' measures and filters only as their definitions allow."""
        try:
            expand(query, self.context.graph, self.today, self.context.database.dialect)
        except MisusedName:
            return False
        return True

    def subject(self, suits: Callable[[Thing], object] = lambda _: True) -> Thing:
        """A thing to ask about. Events and tables with much in them come up most."""
        thing = self.pick([thing for thing in self.things if suits(thing)], self._interest)
        require(self._interest(thing) >= 1 or self.chance(0.3))
        return thing

    def _interest(self, thing: Thing) -> float:
        is_aside = not (thing.ancestors or thing.descendants) and any(t.ancestors for t in self.things)
        if is_aside or thing.is_bridge or thing.is_a("plumbing"):
            return 0.4
        emphasis = (1.5 if thing.own_date else 0.6) if thing.is_event else 1
        return min(len(thing.details) + 1, 6) * emphasis

    def number(self, thing: Thing) -> Field:
        """A numeric column to measure or compare. One that may be only a code seldom comes up."""
        field = self.pick(thing.of_kind(Kind.NUMBER), lambda f: 3 if f.scale else 2 if f.is_amount else 1)
        require(field.is_amount or field.is_a("not_additive") or self.chance(0.4))
        return field

    def noun(self, thing: Thing) -> str:
        # "Sales" may be a word for both the orders and their total; then it means the total.
        synonyms = [
            name for name in thing.table.synonyms if all(name not in f.synonyms for f in thing.fields)
        ]
        synonyms = [name for name in synonyms if not lexicon.is_a("uncountable", [name])]
        if synonyms and self.chance(SYNONYM_RATE):
            return lexicon.singular_phrase(self.pick(synonyms))
        if self.chance(THESAURUS_RATE) and thing.noun in lexicon.TABLE_SYNONYMS:
            synonym = self.pick(lexicon.TABLE_SYNONYMS[thing.noun])
            if synonym not in thing.vocabulary and not self._is_taken(synonym, thing):
                return synonym
        return thing.noun

    def _is_taken(self, word: str, meant: Thing | Field) -> bool:
        """Whether a word from the thesaurus would be read as some other table or column."""
        for thing in self.things:
            names = (thing.noun, *thing.noun.split(), *map(lexicon.singular_phrase, thing.table.synonyms))
            if thing is not meant and word in names:
                return True
            fields = thing.reachable_fields
            if isinstance(meant, Thing):
                if any(f.words == tuple(word.split()) for f in fields):
                    return True
            elif meant in fields and any(f.answers_to(word) for f in fields if f.words != meant.words):
                return True
        return False

    def _reworded(self, name: str, field: Field, thing: Thing) -> str:
        """The name, or else its last word, swapped for one from the thesaurus if that leaves no doubt."""
        start, _, head = ("", "", name) if name in lexicon.COLUMN_SYNONYMS else name.rpartition(" ")
        options = [word for word in lexicon.COLUMN_SYNONYMS.get(head, ()) if not (start and " " in word)]
        if not options or field.column.definition or field.kind is Kind.FLAG:
            return name
        synonym = self.pick(options)
        others = (" ".join(f.words) for f in thing.fields if f is not field)
        is_shared = not start and any(synonym in lexicon.COLUMN_SYNONYMS.get(other, ()) for other in others)
        return name if is_shared or self._is_taken(synonym, field) else f"{start} {synonym}".strip()

    def name(self, field: Field, thing: Thing) -> str:
        """What a column of `thing` is called where it is plain whose column it is."""
        if field.synonyms and self.chance(SYNONYM_RATE):
            return self.pick(field.synonyms)
        words = [word for word in field.words if word != "each"] or list(field.words)
        if len(words) > 1 and words[0] in thing.noun.split() and self.chance(0.7):
            words = words[1:]
        if len(words) > 1 and field.unit and field.scale and words[0] in lexicon.SCALES and self.chance(0.9):
            words = words[:-1]
        if field.kind is Kind.DATE and len(words) > 1 and words[-1] in ("at", "on"):
            words[-1] = "date"
        if field.kind is Kind.FLAG:
            words = [word for word in words if not lexicon.is_a("flag_filler", [word])] or words
        name = " ".join(words)
        return self._reworded(name, field, thing) if self.chance(THESAURUS_RATE) else name

    def name_from(self, subject: Thing, field: Field, owner: Thing) -> str:
        """What a column of an ancestor is called in a question about `subject`."""
        name = self.name(field, owner)
        if owner is subject or owner.noun in name:
            return name
        last = name.split()[-1]
        shared = any(
            last in f.words or field.words == f.words for f in subject.reachable_fields if f is not field
        )
        vague = last in ("name", "title", "type", "status", "date", "description")
        return f"{self.noun(owner)} {name}" if shared or vague or self.chance(0.3) else name

    def count(self, number: int) -> str:
        return _NUMBER_WORDS[number] if number <= 10 and self.chance(0.25) else str(number)

    def threshold(self, field: Field) -> int | float:
        """A round number within the column's range."""
        if field.kind is Kind.YEAR:
            return int(self.pick(field.numbers or range(self.today.year - 25, self.today.year)))
        value = abs(self.pick(field.numbers or (2, 5, 10, 20, 30, 50, 100, 250, 500, 1000)))
        rounded = float(f"{value:.{1 if value >= 10 and self.chance(0.5) else 2}g}")
        return int(rounded) if rounded.is_integer() else rounded

    def figure(self, number: int | float, money: bool = False) -> str:
        text = str(number)
        if number >= 1000 and number % 100 == 0 and self.chance(0.5):
            short = f"{number / 1e6:g} million" if number >= 1e6 else f"{number / 1e3:g}k"
            text = self.pick([f"{number:,}", short])
        if money and self.chance(0.35):
            return self.say("money_figure", figure=text)
        return text

    def cell(self, field: Field) -> str:
        """A value of a text column: a real one, or a made-up one if the table has no rows."""
        if field.texts or self.context.database.has_rows:
            return self.pick(field.texts)
        known = (lexicon.MADE_UP_VALUES[word] for word in field.words[::-1] if word in lexicon.MADE_UP_VALUES)
        return self.pick(next(known, lexicon.MADE_UP_VALUES["other"]))

    def typed(self, cell: str) -> str:
        """A cell as someone would type it, who has not seen how it is stored."""
        text = cell.strip()
        if re.fullmatch(r"[A-Za-z]+(_[A-Za-z]+)+", text) and self.chance(0.85):
            text = text.replace("_", " ")
        if text.isupper() and len(text) <= 2:
            return text
        return text.lower() if self.chance(0.75 if text.isupper() and len(text) > 4 else 0.2) else text
