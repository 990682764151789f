"""How a finished question is typed: typos, courtesy, capitals and punctuation."""

from __future__ import annotations

import re

from sketchsql.synthesis.author import Author

_TYPO_RATE = 0.03
_QUESTION_WORD = re.compile(r"(wh(at|ich|o|en|ere|y)|how|is|are|do|does|did|can|could|would|will|should)\b")


def _with_typo(author: Author, text: str) -> str:
    """A letter lost from, or two swapped in, a word of a table's name. Values stay whole."""
    nouns = {word for thing in author.things for word in thing.noun.split() if len(word) > 5}
    values = {
        word
        for t in author.things
        for f in t.fields
        for cell in f.texts[:20]
        for word in cell.lower().split()
    }
    for word in text.split():
        if word.removesuffix("s") in nouns and word not in values:
            at = author.random.randrange(2, len(word) - 2)
            middle = author.pick([word[at + 1], word[at + 1] + word[at]])
            return text.replace(word, word[:at] + middle + word[at + 2 :], 1)
    return text


def as_typed(author: Author, text: str) -> str:
    """The question with someone's habits: courtesy, capitals and punctuation, or none of them."""
    text = re.sub(r"\ba (?=[aeio]|un[^i])(?!or |and |in |is |one\b)", "an ", text).replace(" ,", ",")
    is_question = _QUESTION_WORD.match(text) is not None
    if author.chance(_TYPO_RATE):
        text = _with_typo(author, text)
    if author.chance(0.05):
        text = author.say("courtesy", text=text)
    if author.chance(0.5):
        text = text[0].upper() + text[1:]
        return text + ("?" if is_question else ".") * author.chance(0.9 if is_question else 0.35)
    return (text.lower() if author.chance(0.2) else text) + "?" * author.chance(0.3 if is_question else 0.03)
