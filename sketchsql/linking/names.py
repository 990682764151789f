"""Linking a question's words to the names of tables and columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sketchsql.data.names import singular, split_identifier
from sketchsql.data.schema import Column, Schema, Table
from sketchsql.data.values_text import fold, squash, stem, words_of
from sketchsql.linking.kin import SAME, SUGGESTS, root
from sketchsql.linking.links import NameLink, NameMatch
from sketchsql.linking.tokens import Sentence
from sketchsql.linking.typos import corrections, may_be_typo
from sketchsql.linking.vocabulary import STOP_WORDS
from sketchsql.query import tree as q

Item = q.Column | q.Rows
_LONGEST_NAME = 8
_INSIDE_A_NAME = frozenset(
    {"of", "the", "a", "an", "'s", "'", "-", "_", ".", "/", "per", "in", "each", "their"}
)


@lru_cache(maxsize=1 << 16)
def _stems(words: tuple[str, ...]) -> tuple[str, ...]:
    plain = (same for word in words if word not in STOP_WORDS for same in SAME.get(singular(word), (word,)))
    return tuple(stem(fold(word)) for word in plain)


def _bag(stems: Sequence[str]) -> str:
    """A phrase's key. Order does not count, so that "date of birth" finds birth_date."""
    return " ".join(sorted(stems))


class NameIndex:
    """An inverted index from phrases to the tables and columns that they name."""

    def __init__(self, schema: Schema, *, use_labels: bool) -> None:
        self._use_labels = use_labels
        self._items: list[Item] = []
        self.words: dict[Item, tuple[str, ...]] = {}
        self._phrases: defaultdict[str, dict[int, NameMatch]] = defaultdict(dict)
        for table in schema.tables:
            table_stems = self._add(q.Rows(table.name), table, ())
            for column in table.columns:
                self._add(q.Column(table.name, column.name), column, table_stems)
        self._known = {word for words in self.words.values() for word in words if word not in STOP_WORDS}
        self._known_stems = {stemmed for phrase in self._phrases for stemmed in phrase.split()}
        self._by_root: defaultdict[str, list[str]] = defaultdict(list)
        self._by_initial: defaultdict[str, list[str]] = defaultdict(list)
        for stemmed in sorted(self._known_stems):
            self._by_root[root(stemmed)].append(stemmed)
        for word in sorted(self._known):
            self._by_initial[word[0]].append(word)

    def _add(self, item: Item, named: Table | Column, table_stems: tuple[str, ...]) -> tuple[str, ...]:
        number = len(self._items)
        self._items.append(item)
        label = named.label if self._use_labels else None
        words = self.words[item] = (
            tuple(words_of(label or "")) or split_identifier(named.name) or (named.name,)
        )
        for name in (words, *map(split_identifier, named.synonyms)):
            stems = _stems(name)
            for start in range(len(stems)):
                for end in range(start + 1, min(len(stems), start + _LONGEST_NAME) + 1):
                    self._phrases[_bag(stems[start:end])].setdefault(number, NameMatch.PARTIAL)
            own = tuple(stemmed for stemmed in stems if stemmed not in table_stems)
            is_prefixed = bool(stems) and stems[0] in table_stems
            for whole in (stems, own if is_prefixed else (), (*table_stems, *own) if own else ()):
                if whole:
                    self._phrases[_bag(whole)][number] = NameMatch.EXACT
        if (glued := squash(named.name)) and glued not in STOP_WORDS:
            self._phrases[stem(glued)][number] = NameMatch.EXACT
        return _stems(words)

    def link(self, sentence: Sentence) -> tuple[NameLink, ...]:
        found: defaultdict[int, list[tuple[int, int, NameMatch]]] = defaultdict(list)
        for start, end, phrase, at_best in sorted(
            self._phrases_in(sentence), key=lambda p: (p[0] - p[1], -p[3])
        ):
            for number, match in self._phrases[phrase].items():
                match = min(match, at_best)
                spans = found[number]
                # A link inside a longer one to the same item adds nothing.
                if not any(first <= start and end <= last and match <= best for first, last, best in spans):
                    spans.append((start, end, match))
        ordered = sorted(
            (start, end, number, match) for number in found for start, end, match in found[number]
        )
        return tuple(
            NameLink(start, end, self._items[number], match) for start, end, number, match in ordered
        )

    def _phrases_in(self, sentence: Sentence) -> Iterator[tuple[int, int, str, NameMatch]]:
        """Each span that is a known phrase, and the best match that it can make."""
        stems = [self._read(sentence, position) for position in range(len(sentence))]
        for start, first in enumerate(stems):
            if not first:
                continue
            for related in self._related(first):
                yield start, start + 1, related, NameMatch.PARTIAL
            bag: list[str] = []
            glued = ""
            is_one_phrase = True
            for last in range(start, min(len(stems), start + _LONGEST_NAME)):
                bag += stems[last]
                glued += sentence.squashed[last]
                if not stems[last]:
                    is_one_phrase = is_one_phrase and sentence.lower[last] in _INSIDE_A_NAME
                    continue
                if is_one_phrase and (phrase := _bag(bag)) in self._phrases:
                    yield start, last + 1, phrase, NameMatch.EXACT
                if last - start < 4 and (phrase := stem(glued)) in self._phrases:
                    yield start, last + 1, phrase, NameMatch.EXACT

    def _read(self, sentence: Sentence, position: int) -> tuple[str, ...]:
        """The stems that a token stands for, once abbreviations are expanded and typos mended."""
        word = sentence.squashed[position]
        if not word or sentence.lower[position] in STOP_WORDS or sentence.lower[position] == "&":
            return ()
        if word in self._known:
            return _stems((word,))
        stemmed = stem(word)
        stems = _stems(split_identifier(sentence.tokens[position].text))
        if stems and (self._known_stems.issuperset(stems) or singular(word) in SAME):
            return stems
        is_new = (
            stemmed not in self._known_stems
            and root(stemmed) not in self._by_root
            and stemmed not in SUGGESTS
        )
        if is_new and may_be_typo(word) and not sentence.marked[position]:
            known = self._by_initial.get(word[0], [])
            for mended in corrections(word, known) or corrections(word.removesuffix("s"), known):
                return (stem(mended),)
        return (stemmed,)

    def _related(self, stems: tuple[str, ...]) -> list[str]:
        """Stems of names that share a root with the word, or are it cut short ("indep")."""
        if len(stems) != 1:
            return []
        (stemmed,) = stems
        related = [other for other in self._by_root.get(root(stemmed), ()) if other != stemmed]
        if not related and stemmed not in self._known_stems:
            related = [stemmed[:size] for size in range(4, len(stemmed) - 2) if stemmed[:size] in self._known]
        if stemmed not in self._known_stems:
            related += SUGGESTS.get(stemmed, ())
        return [other for other in related if other in self._phrases]
