"""Questions that Query cannot say, or that this database cannot answer."""

from __future__ import annotations

from sketchsql.data.names import singular
from sketchsql.synthesis import groupings, lexicon, measures
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Kind
from sketchsql.synthesis.filters import categories
from sketchsql.synthesis.questions.draft import Draft, with_period
from sketchsql.synthesis.scopes import Scope, some_scope

_BEYOND_QUERY = {
    "running_total": 4,
    "change": 5,
    "moving_average": 2.5,
    "cohort": 2,
    "bands": 2.5,
    "statistics": 3.5,
    "why": 3,
    "forecast": 3,
    "follow_up": 3,
    "write": 4,
}


def _ordinary_slots(author: Author) -> tuple[dict[str, str | None], Scope]:
    """The parts of an answerable question, so that only what is asked of them tells the two apart."""
    measure = author.first_suited(measures.ADDITIVE)
    thing = measure.thing
    scope = some_scope(author, thing, {0: 4, 1: 1}, period=0.2, long=True, simple=True)
    unit = author.weighted({"month": 6, "week": 2, "day": 2, "year": 2, "quarter": 2})
    numbers = [author.name(f, thing) for f in thing.of_kind(Kind.NUMBER)]
    author.random.shuffle(numbers)
    slots = scope.slots | dict(zip(("number", "other_number"), numbers, strict=False))
    slots |= {
        "measure": measure.say(author, "terse", scope.slots),
        "unit": unit,
        "adverb": author.say(f"group.{unit}"),
        "n": author.pick(["3", "4", "6", "7", "12", "30"]),
        "year": str(author.today.year + author.pick([1, 2])),
        "group": author.first_suited(groupings.NOT_TIME, thing).slots["group"],
    }
    if categories(thing):
        field = author.pick(categories(thing))
        slots |= {"column": author.name(field, thing), "value": author.cell(field)}
    return slots, scope


def beyond_query(author: Author) -> Draft:
    slots, scope = _ordinary_slots(author)
    kind = author.weighted(_BEYOND_QUERY)
    text = author.say(f"cannot.{kind}", **slots)
    return Draft(text if kind in ("forecast", "follow_up") else with_period(author, text, scope), None)


def _absent(author: Author, kind: str) -> str:
    phrase = author.pick(lexicon.ABSENT[kind])
    known = {
        singular(word.lower())
        for thing in author.things
        for names in (
            (thing.noun, *thing.table.synonyms, *lexicon.TABLE_SYNONYMS.get(thing.noun, ())),
            *(
                (*f.words, *f.column.synonyms, *lexicon.COLUMN_SYNONYMS.get(said, ()))
                for f in thing.fields
                for said in (f.words[-1], " ".join(f.words))
            ),
        )
        for name in names
        for word in name.split()
    }
    if "birth" in known:
        known.add("age")
    require(known.isdisjoint(singular(word.lower()) for word in phrase.split()))
    return phrase


def not_in_database(author: Author) -> Draft:
    slots, scope = _ordinary_slots(author)
    kind = author.pick(list(lexicon.ABSENT))
    return Draft(
        with_period(author, author.say(f"lacks.{kind}", absent=_absent(author, kind), **slots), scope), None
    )


def off_topic(author: Author) -> Draft:
    return Draft(author.say("off_topic"), None)
