"""The rows that a question is about: a thing, filters on it and on its relatives, and a period."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.query.walk import named_tables, walk
from sketchsql.synthesis import arithmetic, date_filters, filters, number_filters, roles
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.filters import Filter, one_named, worded
from sketchsql.synthesis.lexicon import DEALINGS, is_a, plural
from sketchsql.synthesis.periods import When, some_date_part, some_period
from sketchsql.synthesis.things import Ancestor, Thing

FilterMaker = Callable[..., Filter]
FEW = {0: 55, 1: 36, 2: 8, 3: 1}
SOME = {1: 66, 2: 28, 3: 6}
NONE = {0: 1}


@dataclass(frozen=True)
class Scope:
    thing: Thing
    where: q.Condition | None
    slots: dict[str, str | None]
    """`things` and `thing`, the whole noun phrase; `subjects` and `predicate`, the same as a clause;
    `bare`, the filters with no noun, if they can do without; `noun` and `nouns`, with no filters."""
    when: When | None = None
    """A period that the slots leave out, to go at either end of the question."""


def noun_phrase(author: Author, noun: str, chosen: Iterable[Filter], relative: str | None = None) -> str:
    """The noun among its filters. Given a `relative` pronoun, the last may become a clause."""
    before: list[str] = []
    after: list[Filter] = []
    for one in chosen:
        if one.adjective and len(before) < 2 and author.chance(0.85):
            before.append(one.adjective)
        else:
            after.append(one)
    phrases = [one.phrase for one in after]
    if after and relative and after[-1].predicate and author.chance(0.25):
        phrases[-1] = f"{relative} {after[-1].predicate}"
    for index in range(len(phrases) - 1, 0, -1):
        opening, _, rest = phrases[index].partition(" ")
        if opening in ("with", "where", "whose", "that") and phrases[index - 1].startswith(f"{opening} "):
            phrases[index] = f"and {rest}"
    return " ".join([*before, noun, *phrases])


def sort_of(thing: Thing) -> dict[str, str | None]:
    """A slot for each class that the thing is in, so that templates can depend on it."""
    classes = ("person", "buyer", "site", "division", "goods")
    return {name: "" for name in classes if thing.is_a(name)} | {"event": "" if thing.is_event else None}


def _ancestor(author: Author, thing: Thing, suits: Callable[[Thing], object] = lambda _: True) -> Ancestor:
    return author.pick([a for a in thing.ancestors if suits(a.thing)], lambda a: a.nearness)


def named_ancestor(author: Author, thing: Thing, ancestor: Ancestor) -> Filter:
    parent = ancestor.thing
    condition, name = one_named(author, parent)
    slots = {"name": name, "parent": author.noun(parent), **sort_of(parent)}
    if parent.table.role_of:
        is_boss = parent.table.role_of == thing.table.name and parent.is_a("superior")
        return worded(author, "superior" if is_boss else "role", condition, **slots)
    slots["staff_member"] = "" if parent.is_a("person") and not parent.is_a("buyer") else None
    staff = "" if thing.is_a("person") else None
    one = worded(author, "parent_name", condition, staff=staff, happening=sort_of(thing)["event"], **slots)
    return replace(one, names=parent)


def by_ancestor_name(author: Author, thing: Thing) -> Filter:
    return named_ancestor(author, thing, _ancestor(author, thing, lambda parent: parent.name_fields))


def by_ancestor_category(author: Author, thing: Thing) -> Filter:
    """A value from another table, with that table unsaid: "orders in Spain"."""
    parent = _ancestor(author, thing, lambda p: filters.categories(p) and not p.table.role_of).thing
    return filters.by_category(author, parent, thing)


def by_ancestor(author: Author, thing: Thing) -> Filter:
    """A filter on another table, which is named: "orders from active customers"."""
    parent = _ancestor(author, thing).thing
    inner: Filter = author.first_suited(_PLAIN, parent)
    parents = noun_phrase(author, plural(author.noun(parent)), [inner])
    return worded(author, "parent", inner.condition, parents=parents, **sort_of(parent))


def by_other_ancestors(author: Author, thing: Thing) -> Filter:
    """ "Orders not from Acme"."""
    parent = _ancestor(author, thing, lambda p: len(p.name_fields) == 1).thing
    condition, name = filters.not_named(author, parent)
    plain = None if parent.table.role_of else ""
    slots = {"name": name, "parent": author.noun(parent), "plain": plain, **sort_of(parent)}
    return worded(author, "not_parent", condition, **slots)


def by_distant_value(author: Author, thing: Thing) -> Filter:
    """A value two or three joins away, with the way there unsaid or spelled out."""
    ancestor = author.pick([a for a in thing.ancestors if len(a.path) > 1 and not a.thing.table.role_of])
    step, far = author.pick(ancestor.path[:-1]), ancestor.thing
    by_name = far.name_fields and (author.chance(0.5) or not filters.categories(far))
    is_unsaid = author.chance(0.55)
    if by_name:
        inner = named_ancestor(author, thing if is_unsaid else step, ancestor)
    else:
        inner = filters.by_category(author, far, thing)
    if is_unsaid:
        return inner
    parents = noun_phrase(author, plural(author.noun(step)), [inner])
    return worded(author, "parent", inner.condition, parents=parents, **sort_of(step))


def by_ancestor_key(author: Author, thing: Thing) -> Filter:
    ancestor = author.pick([a for a in thing.ancestors if a.is_keyed])
    field = next(f for f in thing.fields if f.ref == ancestor.key)
    require(field.column.type is ColumnType.NUMBER)
    number = int(author.pick(field.numbers or range(2, 500)))
    condition = q.Comparison(field.ref, q.Comparator.EQ, q.Number(number))
    return worded(author, "parent_key", condition, parent=author.noun(ancestor.thing), n=str(number))


def related(author: Author, thing: Thing, has: bool, inner: Scope) -> Filter:
    """The thing has, or has no, rows of `inner`, which descends from it."""
    owner, where = thing.table.name, inner.where
    tables = [inner.thing.table.name, *(named_tables(where) if where else ())]
    farthest = max(tables, key=lambda table: len(author.context.graph.join_tree((owner, table)).steps))
    require(inner.thing.table.name in author.context.graph.join_tree((owner, farthest, *tables[1:])).tables)
    test = q.Related(owner, farthest, where)
    verbs = [verb for kind in inner.thing.kinds[:1] for verb in DEALINGS.get(kind, ())]
    active = thing.is_a("buyer") and bool(verbs)
    passive = thing.is_a("goods") and bool(verbs or (inner.thing.quantity and inner.thing.amount))
    return worded(
        author,
        "related" if has else "unrelated",
        test if has else q.Not(test),
        children=inner.slots["things"],
        child=inner.slots["thing"],
        bare=inner.slots["bare"],
        wares=inner.slots.get("wares"),
        rest=inner.slots.get("rest"),
        ever=None if where else "",
        did=author.pick(verbs) if active else None,
        done=author.pick(verbs or ["sold", "ordered", "bought"]) if passive else None,
    )


def descendant_scope(author: Author, thing: Thing, filtered: bool) -> Scope:
    child, _ = author.pick(
        [(c, a) for c, a in thing.descendants if filtered or len(a.path) == 1],
        lambda pair: (2 if pair[0].is_event else 1) / len(pair[1].path) ** 2,
    )
    if not filtered:
        return some_scope(author, child, NONE, period=0)
    dated = child.is_event and author.chance(0.55)
    scope = some_scope(author, child, NONE if dated else {1: 1}, period=dated, inline=True, simple=True)
    named = {node.table for node in walk(require(scope.where)) if isinstance(node, q.Column)}
    require(named.isdisjoint(thing.reach))
    return scope


def by_descendants(author: Author, thing: Thing) -> Filter:
    inner = descendant_scope(author, thing, filtered=author.chance(0.5))
    return related(author, thing, author.chance(0.35), inner)


def by_either(author: Author, thing: Thing) -> Filter:
    first, second = (author.first_suited(_PLAIN | {filters.by_missing: 3}, thing) for _ in range(2))
    require(columns_of(first.condition).isdisjoint(columns_of(second.condition)))
    predicate = f"{first.predicate} or {second.predicate}" if first.predicate and second.predicate else None
    phrase = f"that {predicate}" if predicate and author.chance(0.6) else f"{first.phrase} or {second.phrase}"
    return Filter(q.Or((first.condition, second.condition)), phrase, predicate=predicate)


def columns_of(node: q.Node | None) -> set[q.Column]:
    return {part for part in walk(node) if isinstance(part, q.Column)} if node else set()


_PLAIN: dict[FilterMaker, float] = {
    filters.by_category: 30,
    filters.by_flag: 14,
    number_filters.by_number: 14,
}
_SIMPLE: dict[FilterMaker, float] = _PLAIN | {
    by_ancestor_name: 20,
    by_ancestor_category: 9,
    by_distant_value: 10,
    roles.by_one_role: 14,
    roles.by_two_roles: 26,
}
_ANY: dict[FilterMaker, float] = _SIMPLE | {
    by_ancestor: 7,
    by_ancestor_key: 1,
    by_other_ancestors: 2.5,
    date_filters.by_date: 9,
    date_filters.by_year: 6,
    date_filters.by_deadline: 6,
    filters.by_missing: 2,
    number_filters.by_stock: 5,
}
_LISTED: dict[FilterMaker, float] = _ANY | {
    number_filters.by_number: 18,
    filters.by_missing: 7,
    filters.by_text: 1,
    filters.by_text_match: 5,
    number_filters.against_average: 3,
    number_filters.against_column: 4,
    number_filters.against_row: 1.5,
    date_filters.by_duration: 3,
    date_filters.by_age: 2,
    by_either: 6,
    arithmetic.by_combination: 4,
    filters.by_exception: 1.2,
}


def some_filter(author: Author, thing: Thing) -> Filter:
    return author.first_suited(_ANY | {filters.by_missing: 4}, thing)


def some_scope(
    author: Author,
    thing: Thing,
    counts: dict[int, int] = FEW,
    *,
    period: float = 0.45,
    long: bool = False,
    inline: bool = False,
    simple: bool = False,
    listed: bool = False,
    avoid: Iterable[q.Column] = (),
    given: Iterable[Filter] = (),
) -> Scope:
    """Rows of `thing`, under as many filters as `counts` draws, none of them on a column to `avoid`.

    An event gets a period with the chance `period`: a `long` one on request, and within the noun phrase
    if `inline`. Rows that are `listed` or counted draw on more kinds of filter, `simple` ones on fewer.
    """
    chosen = list(given)
    used = set(avoid).union(*(columns_of(one.condition) for one in chosen))
    count = author.weighted(counts)
    when = None
    if thing.is_event and thing.date and author.chance(period):
        if not long and author.chance(0.05):
            when = some_date_part(author, thing.date.ref, thing.date.column.type is ColumnType.TIMESTAMP)
        else:
            when = some_period(author, thing.date.ref, long)
        used |= {f.ref for f in (*thing.fields, thing.date) if f.column.type.is_temporal}
        count -= author.chance(0.5)
    extra: list[Filter] = []
    for _ in range(count):
        one: Filter = author.first_suited(_SIMPLE if simple else _LISTED if listed else _ANY, thing)
        if used.isdisjoint(columns_of(one.condition)):
            extra.append(one)
            used |= columns_of(one.condition)
    chosen = sorted(extra, key=lambda one: (one.adjective is None, len(one.phrase))) + chosen
    if when and (inline or author.chance(0.3)):
        chosen.append(_period_filter(author, thing, when))
        when = None
    where = all_of([*(one.condition for one in chosen), when.condition if when else None])
    return Scope(thing, where, _slots(author, thing, chosen), when)


def _period_filter(author: Author, thing: Thing, when: When) -> Filter:
    verbs = filters.verb_slots(author, thing, thing.own_date) if thing.own_date else {}
    return worded(author, "period", when.condition, when=when.text, **verbs)


def _slots(author: Author, thing: Thing, chosen: list[Filter]) -> dict[str, str | None]:
    noun = author.noun(thing)
    nouns = plural(noun)
    relative = "who" if thing.is_a("person") and author.chance(0.8) else "that"
    slots = {"noun": noun, "nouns": nouns, "unfiltered": None if chosen else "", **sort_of(thing)}
    slots["sums" if thing.amount and is_a("sum_of_money", noun.split()[-1:]) else "countable"] = ""
    if thing.kinds[0] in DEALINGS:
        slots["dealt"] = author.pick(DEALINGS[thing.kinds[0]])
    slots["things"] = noun_phrase(author, nouns, chosen, relative)
    slots["thing"] = (
        noun_phrase(author, noun, chosen)
        .replace(" that are ", " that is ")
        .replace(" that have ", " that has ")
    )
    loose = [one.loose for one in chosen if one.loose]
    slots["bare"] = " ".join(loose) if len(loose) == len(chosen) else None
    if chosen and chosen[0].value and len(loose) == len(chosen):
        slots |= {"lead": chosen[0].value, "rest": " ".join(loose[1:])}
        if named := chosen[0].names:
            slots["holder"] = chosen[0].value
            slots["owner"] = chosen[0].value if named.is_a("person") else None
            slots["payer"] = chosen[0].value if named.is_a("buyer") else None
            slots["earner"] = None if named.is_a("buyer") else chosen[0].value
            slots["wares"] = chosen[0].value if named.is_a("goods") else None
    if chosen and chosen[-1].predicate:
        slots["subjects"] = noun_phrase(author, nouns, chosen[:-1])
        slots["predicate"] = (author.chance(0.6) and chosen[-1].inverted) or chosen[-1].predicate
    return slots
