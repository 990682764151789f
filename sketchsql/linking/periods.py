"""Finding the periods, weekdays, months and hours that a question names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from sketchsql.linking.dates import DAYS_IN, MONTHS, MONTHS_IN, WEEKDAYS
from sketchsql.linking.links import Candidate, LiteralKind
from sketchsql.linking.numbers import ORDINALS, Amount
from sketchsql.linking.period_phrases import PHRASES, Now, Yearly
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q

_CUE = re.compile(
    rf" (?:(?:{'|'.join([*MONTHS, *WEEKDAYS, *DAYS_IN, *MONTHS_IN])}"
    r"|hour|weekend|today|tonight|yesterday|tomorrow)s?"
    r"|[yqmw]td|[qh][1-4]|\d0s?|\d{4}\S*|\d+[-/.]\S+) "
)
_ALSO_OTHER_WORDS = frozenset({"may", "mar"})
_BEFORE_A_MONTH = frozenset(
    "in since during of before after until till through to from between and or for last this next vs versus "  # noqa: SIM905
    "than by on , -".split()
)
_RANGE_WORDS = frozenset({"to", "through", "thru", "until", "till", "-", "–"})
_LIST_WORDS = frozenset(
    {"and", "or", ",", ", and", ", or", "vs", "vs .", "versus", "against", "than", "than in"}
)
_FILLERS = frozenset({"the", "year", "'", '"', "‘", "’", "“", "”"})
_CLOCK = re.compile(r"(\d\d?)(:\d\d(?::\d\d)?)?(?: ?([ap])\.?m\.?| (o'clock))?")
# Both words stand for the boundary: the weekend is from Saturday on, and weekdays are before it.
_NAMED_NUMBERS = WEEKDAYS | {"weekend": 6, "weekday": 6, "noon": 12, "midday": 12, "midnight": 0}


@dataclass
class _Mention:
    start: int
    end: int
    period: q.Period | Yearly


def find_periods(sentence: Sentence, amounts: Sequence[Amount], now: Now) -> list[Candidate]:
    mentions = _mentions(sentence, amounts, now)
    pairs = list(pairwise(mentions))
    for left, right in reversed(pairs):
        _share_year(sentence, left, right, backwards=True)
    for left, right in pairs:
        _share_year(sentence, left, right, backwards=False)
    for mention in reversed(mentions):
        if isinstance(mention.period, Yearly):
            with suppress(ValueError):
                mention.period = mention.period.latest(now.today)
            for left, right in reversed(pairs):
                if _is_range(sentence, left, right):
                    _share_year(sentence, left, right, backwards=True)
    found = [(m.start, m.end, m.period) for m in mentions if isinstance(m.period, q.Period)]
    for left, right in pairs:
        first, last = left.period, right.period
        if not (isinstance(first, q.Period) and isinstance(last, q.Period)):
            continue
        if first.first <= last.last and _is_range(sentence, left, right):
            found.append((left.start, right.end, q.Period(first.first, last.last)))
    return [Candidate(start, end, LiteralKind.PERIOD, period) for start, end, period in found]


def find_calendar_numbers(sentence: Sentence) -> Iterator[Candidate]:
    for position, word in enumerate(sentence.lower):
        end, number = position + 1, _NAMED_NUMBERS.get(word.removesuffix("s"))
        if _is_month(sentence, position):
            number = MONTHS[word]
        elif word[0].isdigit():
            end, number = _hour(sentence, position)
        if number is not None:
            yield Candidate(position, end, LiteralKind.CALENDAR_NUMBER, q.Number(number))


def _hour(sentence: Sentence, position: int) -> tuple[int, int | None]:
    for end in (min(position + 2, len(sentence)), position + 1):
        if (match := _CLOCK.fullmatch(" ".join(sentence.lower[position:end]))) and any(match.groups()[1:]):
            hour = int(match[1])
            if match[3] and hour <= 12:
                hour = hour % 12 + (12 if match[3] == "p" else 0)
            return end, hour if hour < 24 else None
    return position + 1, None


def _is_month(sentence: Sentence, position: int) -> bool:
    word = sentence.lower[position]
    if word not in _ALSO_OTHER_WORDS:
        return word in MONTHS
    before, after = sentence.word(position - 1), sentence.word(position + 1)
    has_number = after[:1].isdigit() or (before[:1].isdigit() and after not in ("be", "have", "not"))
    return (
        sentence.marked[position] or has_number or (before in _BEFORE_A_MONTH and after not in ("be", "have"))
    )


def _mentions(sentence: Sentence, amounts: Sequence[Amount], now: Now) -> list[_Mention]:
    """The longest phrases that name a period, in order and without overlaps."""
    text, starts, ends = _with_digits(sentence, amounts)
    if not _CUE.search(text):
        return []
    matches = [(match, read) for pattern, read in PHRASES for match in pattern.finditer(text)]
    mentions: list[_Mention] = []
    taken: set[int] = set()
    for match, read in sorted(matches, key=lambda pair: -len(pair[0]["span"])):
        start, end = starts[match.start("span")], ends[match.end("span")]
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            # 30 February is no period, and must not be read as all of February either.
            with suppress(ValueError, OverflowError):
                mentions.append(_Mention(start, end, read(match, now)))
    return sorted(mentions, key=lambda mention: mention.start)


def _with_digits(sentence: Sentence, amounts: Sequence[Amount]) -> tuple[str, dict[int, int], dict[int, int]]:
    """The text that the phrases match, and the token at which each of its words starts and ends."""
    by_start = {amount.start: amount for amount in amounts}
    text, starts, ends = " ", {}, {}
    position = 0
    while position < len(sentence):
        word, end = sentence.lower[position], position + 1
        if (amount := by_start.get(position)) and word != "half" and (word.isalpha() or amount.end > end):
            end = amount.end
            ending = "th" if sentence.lower[end - 1] in ORDINALS else ""
            word = f"{amount.value}{ending}" if word.isalpha() and not amount.is_percent else "#"
        elif word in _ALSO_OTHER_WORDS and not _is_month(sentence, position):
            word = "#"
        starts[len(text)] = position
        ends[len(text) + len(word)] = end
        text += word + " "
        position = end
    return text, starts, ends


def _between(sentence: Sentence, left: _Mention, right: _Mention) -> str:
    words = sentence.lower[left.end : right.start]
    return " ".join(word for word in words if word not in _FILLERS and ":" not in word)


def _is_range(sentence: Sentence, left: _Mention, right: _Mention) -> bool:
    joiner = _between(sentence, left, right)
    lead = sentence.lower[max(0, left.start - 4) : left.start]
    return joiner in _RANGE_WORDS or (joiner == "and" and "between" in lead)


def _share_year(sentence: Sentence, left: _Mention, right: _Mention, *, backwards: bool) -> None:
    """Give a month or quarter the year of its neighbour, as in "March and May 2024"."""
    taker, giver = (left, right) if backwards else (right, left)
    part, period = taker.period, giver.period
    if isinstance(part, Yearly) and isinstance(period, q.Period):
        with suppress(ValueError):
            if _is_range(sentence, left, right):
                taker.period = part.latest(period.last) if backwards else part.earliest(period.first)
            elif _between(sentence, left, right) in _LIST_WORDS or _between(sentence, left, right).startswith(
                "compared"
            ):
                taker.period = part.of(period.first.year)
