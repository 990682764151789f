"""Conditions on a thing's text and flags, each with the ways to say it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, negate
from sketchsql.synthesis import lexicon
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Field, Kind
from sketchsql.synthesis.lexicon import is_a, plural
from sketchsql.synthesis.things import Thing


@dataclass(frozen=True)
class Filter:
    condition: q.Condition
    phrase: str
    """Follows the noun: "in Spain"."""
    adjective: str | None = None
    """Comes before the noun: "cancelled"."""
    predicate: str | None = None
    """Completes "which orders ...": "were cancelled"."""
    loose: str | None = None
    """Follows a measure, with no noun at all: "for Acme"."""
    value: str | None = None
    """The value alone, where that is enough: "Acme"."""
    inverted: str | None = None
    """Completes only a direct question: "did Acme place"."""
    names: Thing | None = None
    """The thing that `value` is the name of."""


def worded(author: Author, kind: str, condition: q.Condition, **slots: str | None) -> Filter:
    forms = ("adjective", "predicate", "loose", "value", "inverted")
    others = {form: author.maybe_say(f"filter.{kind}.{form}", **slots) for form in forms}
    return Filter(condition, author.say(f"filter.{kind}.phrase", **slots), **others, names=None)


def equals(field: Field, cell: str) -> q.Comparison:
    return q.Comparison(field.ref, q.Comparator.EQ, q.Text(cell))


def _speaks_for_itself(cell: str, field: Field, subject: Thing) -> bool:
    """Whether the value alone points to this column, rather than to one as near or to none."""
    if len(cell) < 3 - field.is_place or not cell[0].isalpha() or is_a("vague_value", [cell.lower()]):
        return False
    if not field.texts:
        return field.is_place or field.words[-1] == "status"
    holders = [f for f in subject.reachable_fields if cell in f.texts] or [field]
    return holders[0] is field and all(f.ref.table != field.ref.table for f in holders[1:])


def category_filter(
    author: Author, thing: Thing, field: Field, cells: list[str], subject: Thing, negated: bool = False
) -> Filter:
    """The column holds one of the cells, or with `negated` none of them."""
    condition: q.Condition
    if len(cells) > 1:
        listed = q.InList(field.ref, tuple(map(q.Text, cells)))
        condition = q.Not(listed) if negated else listed
    else:
        condition = q.Comparison(field.ref, q.Comparator.NE if negated else q.Comparator.EQ, q.Text(cells[0]))
    typed = [author.typed(cell) for cell in cells]
    quote = author.pick(["'", '"']) if author.chance(0.15) else ""
    value, quoted = (listing([f"{mark}{text}{mark}" for text in typed], "or") for mark in ("", quote))
    alone = all(_speaks_for_itself(cell, field, subject) for cell in cells) and author.chance(
        0.92 if field.is_place else 0.8
    )
    is_state = field.words[-1] in ("status", "state", "stage", "outcome", "result") or cells[0].endswith("ed")
    style = (
        "said"
        if not alone
        else "place"
        if field.is_place and not is_state
        else "state"
        if is_state
        else "sort"
    )
    if alone and field.words[-1] == "state" and cells[0][0].isupper() and not thing.is_event:
        style = "place"
    return worded(
        author,
        f"{'not_' if negated else ''}{style}",
        condition,
        column=author.name_from(subject, field, thing),
        value=value,
        quoted=quoted,
        neither=f"neither {typed[0]} nor {typed[1]}" if len(typed) == 2 else None,
        word=value
        if not field.is_place and all(re.fullmatch(r"[^\W\d][\w -]{2,}", text) for text in typed)
        else None,
        person="" if thing.is_a("person") else None,
    )


def listing(items: list[str], connector: str = "and") -> str:
    return f"{', '.join(items[:-1])} {connector} {items[-1]}" if len(items) > 1 else items[0]


def categories(thing: Thing) -> list[Field]:
    return [f for f in thing.of_kind(Kind.CATEGORY) if f not in thing.name_fields]


def distinct_cells(author: Author, field: Field, count: int) -> list[str]:
    cells = list(dict.fromkeys(author.cell(field) for _ in range(3 * count)))[:count]
    require(len(cells) == count)
    return cells


def by_category(author: Author, thing: Thing, subject: Thing | None = None) -> Filter:
    field = author.pick(categories(thing))
    cells = distinct_cells(author, field, author.weighted({1: 88, 2: 8, 3: 4}))
    return category_filter(author, thing, field, cells, subject or thing, negated=author.chance(0.12))


def by_text(author: Author, thing: Thing) -> Filter:
    field = author.pick([f for f in thing.of_kind(Kind.TEXT) if f not in thing.name_fields])
    cell = author.cell(field)
    return worded(
        author, "said", equals(field, cell), column=author.name(field, thing), value=cell, quoted=cell
    )


def one_named(author: Author, thing: Thing) -> tuple[q.Condition, str]:
    """A condition that picks a row by its name, and that name."""
    fields = require(thing.name_fields)
    if thing.rows:
        row = author.pick(thing.rows)
        named = [(f, str(row[f.ref.name])) for f in fields]
        require(all(cell in f.texts for f, cell in named))
    else:
        named = [(f, author.cell(f)) for f in fields]
    if len(named) > 1 and author.chance(0.2):
        named = [author.pick(named)]
    condition = require(all_of(equals(f, cell) for f, cell in named))
    return condition, author.typed(" ".join(cell for _, cell in named))


def not_named(author: Author, thing: Thing) -> tuple[q.Condition, str]:
    """A condition that leaves a row out by its name, and that name."""
    require(len(thing.name_fields) == 1)
    condition, name = one_named(author, thing)
    return negate(condition), name


def by_exception(author: Author, thing: Thing) -> Filter:
    condition, name = not_named(author, thing)
    return worded(author, "exception", condition, name=name)


def flag_filter(author: Author, thing: Thing, field: Field, holds: bool) -> Filter:
    name = author.name(field, thing)
    name = " ".join(word for word in name.split() if word not in (thing.noun, plural(thing.noun))) or name
    first, _, rest = name.partition(" ")
    condition = q.Comparison(field.ref, q.Comparator.EQ, q.Flag(holds))
    if first in ("has", "have", "with", "needs", "requires", "allows", "includes", "accepts") and rest:
        verb = "have" if first in ("has", "have", "with") else first.removesuffix("s")
        return worded(author, "having" if holds else "lacking", condition, feature=rest, verb=verb)
    opposite = author.pick(lexicon.OPPOSITES[name]) if name in lexicon.OPPOSITES else None
    before_noun = name if first not in ("in", "on", "at", "for", "under") and name.count(" ") < 2 else None
    return worded(
        author, "flag" if holds else "not_flag", condition, flag=name, word=before_noun, opposite=opposite
    )


def by_flag(author: Author, thing: Thing) -> Filter:
    field = author.pick(thing.of_kind(Kind.FLAG), lambda f: 2 if f.column.definition else 1)
    return flag_filter(author, thing, field, holds=author.chance(0.7))


def verb_slots(author: Author, thing: Thing, field: Field) -> dict[str, str | None]:
    """The date's verb, as `did` if it stands alone ("joined") or `done` if it takes "were" ("hired")."""
    verbs = field.verbs
    if field is thing.own_date and thing.is_event:
        verbs = verbs + next((lexicon.EVENT_VERBS[k] for k in thing.kinds if k in lexicon.EVENT_VERBS), [])
    if field is thing.own_date and thing.is_a("buyer") and "created" in verbs:
        verbs = [*verbs, "signed up", "joined"]
    if not verbs:
        return {}
    verb = author.pick(verbs)
    if is_a("active_verb", verb.split()[:1]):
        return {"did": verb, "do": lexicon.BASE_FORMS.get(verb)}
    return {"done": verb, "we_do": lexicon.BASE_FORMS.get(verb)}


def by_missing(author: Author, thing: Thing) -> Filter:
    parents = {a.key: a.thing for a in thing.ancestors if len(a.path) == 1}
    candidates = [*thing.details, *(f for f in thing.fields if f.ref in parents)]
    field = author.pick(
        [f for f in candidates if f.kind is not Kind.FLAG], lambda f: 1 if f.may_be_missing else 0.02
    )
    require(field.may_be_missing or author.chance(0.3))
    name = author.noun(parents[field.ref]) if field.ref in parents else author.name(field, thing)
    is_later_date = field.kind is Kind.DATE and field is not thing.own_date and not field.is_a("birth")
    verbs = verb_slots(author, thing, field) if is_later_date and not field.is_a("deadline") else {}
    verb = verbs.get("done") or verbs.get("did") or ""
    if field.ref in parents and parents[field.ref].is_a("person") and not parents[field.ref].is_a("buyer"):
        verb = "assigned" if thing.is_event else ""
    if author.chance(0.78):
        return worded(
            author,
            "missing",
            q.Missing(field.ref),
            column=name,
            opposite=_opposite(author, thing, verb),
            **verbs,
        )
    word = verbs.get("done") if verb not in thing.vocabulary else None
    return worded(author, "present", q.Not(q.Missing(field.ref)), column=name, word=word, **verbs)


def _opposite(author: Author, thing: Thing, word: str) -> str | None:
    """A word for "not paid", such as "unpaid", if no flag or status of the thing has a better claim to it."""
    opposites = lexicon.OPPOSITES.get(word, [])
    return author.pick(opposites) if opposites and thing.vocabulary.isdisjoint([word, *opposites]) else None


def by_text_match(author: Author, thing: Thing) -> Filter:
    field = author.pick(thing.of_kind(Kind.TEXT), lambda f: 2 if f in thing.name_fields else 1)
    words = require(re.findall(r"[^\W\d_]{3,}(?:\.[a-z]{2,3}$)?", cell := author.cell(field).strip()))
    position = author.weighted({q.Position.CONTAINS: 5, q.Position.STARTS: 3, q.Position.ENDS: 1.5})
    text = author.pick(words)
    if position is q.Position.STARTS:
        text = author.pick([cell[0].upper(), words[0]])
        require(cell.lower().startswith(text.lower()))
    elif position is q.Position.ENDS:
        text = words[-1]
        require(cell.endswith(text))
    match = q.TextMatch(field.ref, position, q.Text(text))
    negated = author.chance(0.08)
    return worded(
        author,
        "not_match" if negated else "match",
        q.Not(match) if negated else match,
        column=author.name(field, thing),
        text=author.say("quoted", text=text),
        named="" if thing.name_fields == [field] else None,
        **{position.name.lower(): ""},
    )
