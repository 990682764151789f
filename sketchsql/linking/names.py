"""Linking a question's words to the names of tables and columns."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from sketchsql.data.names import is_known_word, singular, split_identifier
from sketchsql.data.schema import Column, Schema, Table
from sketchsql.data.values_text import fold, squash, stem, words_of
from sketchsql.linking.kin import BEFORE_NAME, SAME, SUGGESTS, root
from sketchsql.linking.links import NameLink, NameMatch
from sketchsql.linking.tokens import Sentence
from sketchsql.linking.typos import corrections, may_be_typo
from sketchsql.linking.vocabulary import STOP_WORDS
from sketchsql.query import tree as q

Item = q.Column | q.Rows
_LONGEST_NAME = 8
_SHORTEST_ACRONYM = 3
_AFFIXED = re.compile(r"^(?:under|un(?!i)|non|over)(?=...)|^[\d.]+(?=[a-z]{2})")
"""What stands before the word in "unpaid", "overweight" and "15kg"."""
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


@lru_cache(maxsize=1 << 16)
def _parts(stems: tuple[str, ...]) -> list[str]:
    sizes = range(1, min(len(stems), _LONGEST_NAME) + 1)
    return [_bag(stems[at : at + size]) for size in sizes for at in range(len(stems) - size + 1)]


class _Lexicon:
    """The words in the names of some tables, by which a question's words are read."""

    def __init__(self, words: Iterable[str], stems: Iterable[str]) -> None:
        self._words = set(words) - STOP_WORDS
        self._stems = set(stems)
        self._by_root: defaultdict[str, list[str]] = defaultdict(list)
        self._by_initial: defaultdict[str, list[str]] = defaultdict(list)
        for stemmed in sorted(self._stems):
            self._by_root[root(stemmed)].append(stemmed)
        for word in sorted(self._words):
            self._by_initial[word[0]].append(word)

    def read(self, sentence: Sentence, position: int) -> tuple[str, ...]:
        """The stems that a token stands for, once abbreviations are expanded and typos mended."""
        word = sentence.squashed[position]
        if not word or sentence.lower[position] in STOP_WORDS or sentence.lower[position] == "&":
            return ()
        if word in self._words:
            return _stems((word,))
        stemmed = stem(word)
        if word in BEFORE_NAME and stemmed not in self._stems and stem(sentence.word(position + 1)) == "name":
            return (BEFORE_NAME[word],)
        stems = _stems(split_identifier(sentence.tokens[position].text))
        if stems and (self._stems.issuperset(stems) or singular(word) in SAME):
            return stems
        is_new = stemmed not in self._stems and root(stemmed) not in self._by_root and stemmed not in SUGGESTS
        if is_new and may_be_typo(word) and not is_known_word(word) and not sentence.marked[position]:
            known = self._by_initial.get(word[0], [])
            for mended in corrections(word, known) or corrections(word.removesuffix("s"), known):
                return (stem(mended),)
        return (stemmed,)

    def related(self, stemmed: str, word: str) -> list[str]:
        """Stems of names that share the word's root, cut it short, lie within it or are suggested by it."""
        related = [other for other in self._by_root.get(root(stemmed), ()) if other != stemmed]
        if stemmed in self._stems:
            return related
        clipped = [stemmed[:size] for size in range(4, len(stemmed) - 2) if stemmed[:size] in self._words]
        bare = stem(word[affix.end() :]) if (affix := _AFFIXED.match(word)) else stemmed
        within = self._by_root.get(root(bare), []) if bare != stemmed else []
        return [*(related or clipped or within), *SUGGESTS.get(bare, ())]

    def is_acronym(self, initials: str) -> bool:
        return len(initials) >= _SHORTEST_ACRONYM and initials in self._words and not is_known_word(initials)


class NameIndex:
    """An inverted index from phrases to the tables and columns that they name."""

    def __init__(self, schema: Schema, *, use_labels: bool) -> None:
        self._use_labels = use_labels
        self.items: list[Item] = []
        self.words: dict[Item, tuple[str, ...]] = {}
        self.phrases: defaultdict[str, dict[str, dict[int, NameMatch]]] = defaultdict(dict)
        """For each phrase and table, the numbers of the items that it names."""
        self._vocabulary: dict[str, tuple[set[str], set[str]]] = {}
        for table in schema.tables:
            self._add_table(table)
        self._lexicon = lru_cache(maxsize=256)(self._lexicon_of)

    def _add_table(self, table: Table) -> None:
        phrases: defaultdict[str, dict[int, NameMatch]] = defaultdict(dict)
        table_words = self._add(q.Rows(table.name), table, (), phrases)
        words = set(table_words)
        for column in table.columns:
            words.update(self._add(q.Column(table.name, column.name), column, _stems(table_words), phrases))
        for phrase, matches in phrases.items():
            self.phrases[phrase][table.name] = matches
        self._vocabulary[table.name] = words, set(" ".join(phrases).split())

    def _add(
        self,
        item: Item,
        named: Table | Column,
        table_stems: tuple[str, ...],
        phrases: dict[str, dict[int, NameMatch]],
    ) -> tuple[str, ...]:
        number = len(self.items)
        self.items.append(item)
        label = words_of(named.label) if self._use_labels and named.label else ()
        words = self.words[item] = tuple(label) or split_identifier(named.name) or (named.name,)
        for name in (words, *map(split_identifier, named.synonyms)):
            stems = _stems(name)
            for part in _parts(stems):
                phrases[part].setdefault(number, NameMatch.PARTIAL)
            # A name is also whole without its table's name in front, and with it: "name of the singer".
            own = tuple(stemmed for stemmed in stems if stemmed not in table_stems)
            is_prefixed = bool(stems) and stems[0] in table_stems
            for whole in (stems, own if is_prefixed else (), (*table_stems, *own) if own else ()):
                if whole:
                    phrases[_bag(whole)][number] = NameMatch.EXACT
        if (glued := squash(named.name)) and glued not in STOP_WORDS:
            phrases[stem(glued)][number] = NameMatch.EXACT
        return words

    def _lexicon_of(self, tables: tuple[str, ...] | None) -> _Lexicon:
        sets = [self._vocabulary[table] for table in tables or self._vocabulary]
        return _Lexicon(
            chain.from_iterable(words for words, _ in sets), chain.from_iterable(s for _, s in sets)
        )

    def link(self, sentence: Sentence, tables: tuple[str, ...] | None = None) -> list[NameLink]:
        """The links to `tables` and their columns, as if the schema had no others."""
        found: defaultdict[int, list[tuple[int, int, NameMatch]]] = defaultdict(list)
        longest_first = sorted(
            self.phrases_in(sentence, tables), key=lambda span: (span[0] - span[1], -span[3])
        )
        for start, end, phrase, at_best in longest_first:
            by_table = self.phrases[phrase]
            for table in by_table if tables is None else by_table.keys() & tables:
                for number, match in by_table[table].items():
                    match, spans = min(match, at_best), found[number]
                    # A link inside a longer one to the same item adds nothing.
                    if not any(
                        first <= start and end <= last and match <= best for first, last, best in spans
                    ):
                        spans.append((start, end, match))
        ordered = sorted(
            (start, end, number, match) for number in found for start, end, match in found[number]
        )
        return [NameLink(start, end, self.items[number], match) for start, end, number, match in ordered]

    def phrases_in(
        self, sentence: Sentence, tables: tuple[str, ...] | None = None
    ) -> Iterator[tuple[int, int, str, NameMatch]]:
        """Each span that is a known phrase, and the best match that it can make."""
        lexicon = self._lexicon(tables)
        stems = [lexicon.read(sentence, position) for position in range(len(sentence))]
        for start, first in enumerate(stems):
            if not first:
                continue
            for related in lexicon.related(first[0], sentence.squashed[start]) if len(first) == 1 else ():
                if related in self.phrases:
                    yield start, start + 1, related, NameMatch.PARTIAL
            bag: list[str] = []
            glued = initials = ""
            is_one_phrase = True
            for last in range(start, min(len(stems), start + _LONGEST_NAME)):
                bag += stems[last]
                glued += sentence.squashed[last]
                initials += sentence.squashed[last][:1]
                if not stems[last]:
                    is_one_phrase = is_one_phrase and sentence.lower[last] in _INSIDE_A_NAME
                    continue
                phrase = _bag(bag) if is_one_phrase else ""
                if phrase in self.phrases:
                    yield start, last + 1, phrase, NameMatch.EXACT
                if last - start < 4 and (as_one := stem(glued)) != phrase and as_one in self.phrases:
                    yield start, last + 1, as_one, NameMatch.EXACT
                if is_one_phrase and lexicon.is_acronym(initials) and initials in self.phrases:
                    yield start, last + 1, initials, NameMatch.EXACT
