"""Wordings that ask for what no Query can give: a change to the data, a running total, a forecast."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sketchsql.context import Context
from sketchsql.data.names import singular, split_identifier
from sketchsql.data.values_text import stem, words_of
from sketchsql.linking.links import CellMatch, Linking, LiteralKind, NameMatch
from sketchsql.query import tree as q


class Objection(NamedTuple):
    reason: str
    is_firm: bool
    """If not, the words can also be meant in a way that a query can say."""


class _Rule(NamedTuple):
    reason: str
    """With a blank for the words."""
    firm: str
    """A pattern. The group `key`, or else the whole match, is excused where the schema has those words."""
    soft: str = "(?!)"


_UNIT = r"(?:day|week|month|quarter|year|period)"
_REGULARLY = rf"(?:daily|weekly|monthly|quarterly|yearly|annual|(?:by|per|each|every) {_UNIT})"
_MOVEMENT = r"(?:growth|change|increase|decrease|decline|drop|jump|rise|swing|improvement)"
_EARLIER = rf"(?:(?:previous|prior|preceding) (?:{_UNIT}|one|row)|{_UNIT} (?:before|earlier)(?! \w))"
_START = r"^\W*(?:(?:ok|okay|please|pls|so|hey|hi)\W+)*"
_ORDERED = (
    rf"(?:{_START}|[;.?!]\W*|\b(?:and|then) (?=(?:delete|erase|truncate|insert|update) (?:the|all|it|every)))"
    r"(?:(?:(?:can|could|would|will) (?:you|we|i)|(?:i|we)(?: would|'d)? (?:want|need|like)(?: you)? to"
    r"|how (?:do (?:i|we)|to)|let's|go ahead and|help me|please|just|kindly|now|then|also|permanently) )*"
)
_OBJECT = r"(?:all|the|an?|every\w*|each|any|my|our|this|that|these|those|them|it|from|into|new|table)\b"
_REPORT = r"(?:\w+ ){0,2}(?:list|report|summary|breakdown|chart|graph|ranking|count|overview|query)\b"
_NOT_A_NOUN = r"(?! (?:in|of|by|per|rate|count|date|log|history|times?|off|outs?|up|duplicates?)\b)"

_CHANGES_DATA = "sketchsql only reads, and {} asks it to change or do something."
_SURE_CHANGE = re.compile(
    rf"{_ORDERED}(?P<key>(?:delete|erase|purge|wipe|truncate|destroy|insert|update|modify|alter|rename"
    rf"|overwrite|edit|drop|remove(?! the duplicates))(?= {_OBJECT})|get rid of|wipe out"
    r"|(?:update|set|change|reset|rename|replace|reassign)(?= (?!in |of |from )[^.?;]* (?:to|with|set|=) )"
    r"|(?:mark|flag)(?= [^.?;]* as )|give(?= (?!me|us|the)[^.?;]* an? [^.?;]*(?:raise|discount|bonus|refund))"
    r"|(?:increase|raise|reduce|lower|decrease|cut|bump)(?= (?!in |of )[^.?;]* (?:by|to) \W?\d))\b"
    r"|\b(?:delete from|insert into|(?:drop|alter|truncate) (?:table|database|view|column))\b"
)
_RULES = (
    _Rule(
        _CHANGES_DATA,
        rf"{_ORDERED}(?P<key>(?:delete|erase|purge|wipe|truncate|destroy|insert|update|modify|alter|rename"
        rf"|overwrite|drop|remove(?! the dup)|deactivate|revoke|cancel|approve){_NOT_A_NOUN}(?= )"
        rf"|(?:add|create)(?= (?:an?|new|another|table|index|column)\b)(?! {_REPORT})"
        r"|add(?= (?!up\b|the (?:number|total|sum))[^.?;]* (?:to|into|as) (?!the (?:list|result)))"
        r"|(?:archive|clear|empty|merge|reset|restore|assign|close|refund|double|notify|fire|ban|disable|fix"
        r"|correct|undo|grant|change|replace|move|email|ship|pay|reject|promote|suspend|activate|enable|block)"
        rf"(?= {_OBJECT})(?! from)"
        r"|make(?= (?!me |us |an? |the |and |of )\S+(?: \S+)? (?:the|an?) \w+\W*$))\b",
    ),
    _Rule(
        "{} asks about the schema, not its rows. `sketchsql schema` shows the tables, columns and keys.",
        r"\b(?:(?:what|which|how many) (?:are (?:all )?the )?(?=tables|columns)|"
        r"(?:list|show|name|describe)(?: me)?(?: all)?(?: of)?(?: the| your| available)? (?=tables\b)|"
        r"(?:what|which) (?=fields (?:does|do|are in|are there)|table (?:has|holds|contains|stores|is))|"
        r"(?=schema\b|(?:primary|foreign) keys?\b|column names\b|data ?types?\b))"
        r"(?P<key>(?:primary |foreign |column |data (?=type))?\w+)"
        rf"|{_START}(?:describe|explain) (?:the |this )?(?:database|data|\w+ table|table \w+)\W*$"
        r"|\b(?:structure|layout) of (?:the|this) (?:database|\w+ table)"
        r"|\bwhat(?:'s| is| data is| kind of data is) in (?:the|this|my) (?:database|db|file)\b"
        r"|\bwhat (?:data do (?:you|we) have\W*$|can i ask)"
        rf"|{_START}(?:list |show )?(?:the )?(?:columns|fields) (?:of|in)\b"
        r"|\bhow (?:are|is|do|does) [\w ]+ (?:related|joined|linked|relate|connected)(?: to \w+)?\W*$",
    ),
    _Rule(
        "{} asks for a running total or a moving average, which sketchsql cannot compute.",
        r"\b(?P<key>cumulative(?:ly)?|cumsum|running(?= (?:total|sum|count|balance|average|avg|tally))"
        rf"|(?:moving|rolling|trailing)(?= (?:\w+[- ]{_UNIT}s? )?(?:average|avg|mean))"
        rf"|(?:moving|rolling)(?= (?:\w+[- ]{_UNIT}s? )?(?:sum|total)))(?: (?:total|sum|average))?",
        r"\b(?P<key>accumulat\w+|smoothed|rolling)\b",
    ),
    _Rule(
        "{} compares each period or row with the one before, which sketchsql cannot do. "
        "Ask for the figure per period instead.",
        rf"\b(?:(?P<unit>{_UNIT})[- ](?:over|on)[- ](?P=unit)|yoy|qoq|from one \w+ to the next"
        rf"|(?P<key>growth(?= rates?\b|.* {_REGULARLY}\b)|consecutive|successive|streaks?|in a row)"
        rf"|(?:mom|wow|{_REGULARLY}|fastest|(?:biggest|largest|greatest)(?= \w+ in\b)) {_MOVEMENT}"
        rf"|{_REGULARLY} \w+ growth|{_REGULARLY}\b.*\b{_EARLIER}|{_EARLIER}\b.*\b{_REGULARLY}"
        rf"|(?:change|difference|increase|decrease)[\w ]* (?:from|over|versus|vs|with|to) the {_EARLIER}"
        r"|(?:time|days|gap) between each|fastest[- ]growing"
        r"|gr[eo]wn? (?:the )?(?:fastest|most(?= in\b|\W*$)))\b",
        rf"\b(?:growth|grew|grown?|{_EARLIER}|mom|{_MOVEMENT} in|changed? (?:from|since|over))\b",
    ),
    _Rule(
        "{} follows groups of rows through time, which sketchsql cannot do.",
        r"\b(?:cohorts?|retention)\b",
        r"\bfunnel\b",
    ),
    _Rule(
        "{} sorts values into bands, which sketchsql cannot do. Ask about one range at a time.",
        r"\b(?:histogram|bucket(?:ed|i[sz]e)|(?:by|per|each|into|in) (?:[\w/$-]+ ){0,3}"
        r"(?P<key>(?:bucket|bracket|bin|band)s(?= of\b|\W*$)"
        r"|(?<!each )(?<!by )(?<!per )(?:bucket|bracket|band))"
        r"|(?:by|per|each|into) (?:age|price|salary|income) (?:group|range)s?)\b",
    ),
    _Rule(
        "{} is a statistic that sketchsql cannot compute.",
        r"\b(?:percentiles?|quartiles?|deciles?|quantiles?|standard deviation|std ?dev|variance|correlat\w+"
        r"|regression|outliers?|anomal(?:y|ies)|(?:top|bottom) \d+ ?(?:%|percent))(?!\w)",
        r"\b(?:second|third|fourth|fifth|\d+(?:nd|rd|th))[- ](?:most|least|best|worst|\w{2,}est)\b",
    ),
    _Rule(
        "{} asks for a forecast. sketchsql reports only what the database holds.",
        r"\b(?:forecast\w*|predict\w*|projections?|extrapolate|likely to|at risk of|what if|what would happen"
        r"|(?:what|how much|how many)\b[\w ]* will (?:we|our|i)\b(?= .*\b(?:next|in \d{4})\b)"
        r"|what will [\w ]+ be (?:next|in|by|tomorrow)|should we expect)\b"
        rf"|{_START}will\b(?= (?:we|the|our|it|i)\b)",
        rf"\b(?:projected|(?:expected?|estimated?|will)(?= .*\bnext {_UNIT})|going to (?:be|fall|rise))\b",
    ),
    _Rule(
        "{} asks for an explanation or advice. sketchsql reports only what the database holds.",
        rf"(?:{_START}(?:(?:tell me|explain|do you know) )?|\band )(?P<key>why)\b|\bwhat(?:'s| is)? "
        r"(?:caused|causing|explains|driving|drove) the\b|\bshould we\b"
        r"|\bhow (?:can|could|do) (?:we|i) (?:increase|improve|reduce|boost|grow|cut|stop)\b",
        rf"{_START}(?:explain|recommend|suggest)\b|\bshould i\b",
    ),
    _Rule(
        "{} seems to follow on from another question. Each is read by itself, so ask it in full.",
        rf"{_START}(?:and|but|(?:what|how) about|(?:do )?(?:the )?same (?:for|but|thing|again|query|question)"
        r"|now (?:by|per|for|only|just|without)|(?:now )?(?:break|split|sort|order|group|filter|exclude|rank"
        r"|list|show|count|sum|show me) (?:that|them|those|these|it)"
        r"(?= (?:by|down|up|again|for|in|per)\b|\W*$)"
        r"|(?:which|how many|any|who|(?:only|just) [\w ]+) of (?:those|them|these)(?! \w+ (?:who|that|with))"
        r"|of (?:those|these|them),|what (?:is|was|are|were) (?:their|its)"
        r"|show (?:me )?(?:more|the rest)\W*$)",
        r"\b(?:instead\W*$|(?:previous|last) (?:result|answer|query)\b)",
    ),
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def objections(linking: Linking, context: Context) -> Iterator[Objection]:
    """The firm ones first."""
    text, origins = _without_values(linking)
    if found := _SURE_CHANGE.search(text):
        yield Objection(_CHANGES_DATA.format(_cited(found, linking, origins)), is_firm=True)
    for is_firm in (True, False):
        for rule in _RULES:
            for found in _compiled(rule.firm if is_firm else rule.soft).finditer(text):
                words = found.groupdict().get("key") or found[0]
                if not _is_schemas_own(words, linking, context, exactly=rule.reason is _CHANGES_DATA):
                    reason = rule.reason.format(_cited(found, linking, origins))
                    yield Objection(reason, is_firm and not (words == "why" and _gives_reasons(context)))
                    break


def _without_values(linking: Linking) -> tuple[str, list[int]]:
    """The question in lower case with single spaces and its values blanked, and where each character was."""
    characters = [character.lower()[0] for character in linking.question.replace("’", "'")]
    for candidate in linking.candidates:
        is_cell = any(cell.match is CellMatch.EXACT for cell in candidate.cells.values())
        if candidate.kind is LiteralKind.QUOTED or (is_cell and candidate.kind is LiteralKind.CELL):
            start, end = linking.tokens[candidate.start].start, linking.tokens[candidate.end - 1].end
            # An audit log may hold "delete", and a question wholly in quotation marks is still one.
            opens_question = not linking.question[:start].strip(" \"'“‘")
            is_command = candidate.end == 1 or candidate.kind is LiteralKind.QUOTED
            if not (opens_question and is_command):
                characters[start:end] = "_" * (end - start)
    places = [
        at for at, c in enumerate(characters) if not (c.isspace() and at and characters[at - 1].isspace())
    ]
    return "".join(" " if characters[at].isspace() else characters[at] for at in places), places


def _cited(found: re.Match[str], linking: Linking, origins: list[int]) -> str:
    words = linking.question[origins[found.start()] : origins[found.end() - 1] + 1]
    return '"' + words.strip(" ;.,?!\"'") + '"'


def _is_schemas_own(text: str, linking: Linking, context: Context, *, exactly: bool) -> bool:
    """Whether a name or a value that the question links to has these words.

    `exactly` is for verbs: a column named is_deleted does not make "delete" harmless.
    """
    form = singular if exactly else stem
    wanted = {form(word) for word in words_of(text)} - {"by", "per", "each", "into", "in", "the"}
    for link in linking.names:
        is_whole = link.match is NameMatch.EXACT or link.end - link.start > 1
        if is_whole or not exactly:
            table = context.schema.table(link.target.table)
            named = table.column(link.target.name) if isinstance(link.target, q.Column) else table
            names = (context.linker.words(link.target), *map(split_identifier, named.synonyms))
            if any(all(_is_among(word, set(map(form, name))) for word in wanted) for name in names):
                return True
    cells = (cell for candidate in linking.candidates for cell in candidate.cells.values())
    return not exactly and any(wanted <= set(map(form, words_of(str(cell.value.value)))) for cell in cells)


def _is_among(word: str, name: set[str]) -> bool:
    """Whole, or cut short as in pred_class."""
    return word in name or any(4 <= len(part) < len(word) - 2 and word.startswith(part) for part in name)


def _gives_reasons(context: Context) -> bool:
    """With such a column, "why were orders returned" may be a plain question."""
    return any(re.search("reason|cause", column.name.lower()) for _, column in context.schema.columns())
