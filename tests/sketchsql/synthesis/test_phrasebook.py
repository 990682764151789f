from random import Random

import pytest

from sketchsql.synthesis import lexicon
from sketchsql.synthesis.phrasebook import Choice, Phrasebook, phrases


def texts_in(choice):
    for alternative in choice.alternatives:
        for part in alternative.parts:
            yield from texts_in(part) if isinstance(part, Choice) else [part]


def wordings(name, held_out=False, **slots):
    book = Phrasebook(Random(0), held_out)
    return {book.word(name, slots) for _ in range(300)}


def test_every_phrase_that_a_template_names_exists():
    named = {text[1:-1] for choice in phrases().values() for text in texts_in(choice) if text.startswith("<")}
    assert named
    assert named <= phrases().keys()


def test_a_wording_is_passed_over_when_its_slot_is_missing():
    assert "living in Peru" in wordings("filter.place.phrase", value="Peru", person="")
    assert "living in Peru" not in wordings("filter.place.phrase", value="Peru")
    assert wordings("filter.place.phrase") == {None}


def test_held_out_wordings_are_used_only_on_request():
    assert wordings("compare.gt", held_out=True, n="5") == {"in excess of 5"}
    assert "in excess of 5" not in wordings("compare.gt", n="5")


def test_text_in_a_slot_is_not_read_as_a_template():
    assert wordings("filter.place.value", value="(a|b) {n} <show>") == {"(a|b) {n} <show>"}


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("city", "cities"),
        ("day", "days"),
        ("class", "classes"),
        ("date of birth", "dates of birth"),
        ("sales person", "sales people"),
    ],
)
def test_plurals(one, many):
    assert lexicon.plural(one) == many
