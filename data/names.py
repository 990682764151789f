"""The words inside table and column names."""

from __future__ import annotations

import re
from functools import lru_cache

_PIECE = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_IRREGULAR = {
    "people": "person", "children": "child", "men": "man", "women": "woman", "feet": "foot", "teeth": "tooth",
    "mice": "mouse", "indices": "index", "matrices": "matrix", "criteria": "criterion", "alumni": "alumnus",
    "analyses": "analysis", "diagnoses": "diagnosis", "theses": "thesis", "crises": "crisis", "quizzes": "quiz",
    "lives": "life", "wives": "wife", "knives": "knife", "shelves": "shelf", "halves": "half",
    "wolves": "wolf", "thieves": "thief", "heroes": "hero", "potatoes": "potato", "tomatoes": "tomato",
    "volcanoes": "volcano", "cargoes": "cargo", "skus": "sku", "menus": "menu", "cpus": "cpu", "taxis": "taxi",
    "apis": "api", "kpis": "kpi", "skis": "ski", "ids": "id",
}  # fmt: skip
_NOT_PLURAL = frozenset(["series", "species", "news", "alias", "atlas", "canvas", "bias", "lens", "does", "always", "texas", "kansas"])
_KEEPS_E = frozenset(["movie", "cookie", "calorie", "rookie", "goalie", "hoodie", "pie", "tie", "cache", "niche", "headache", "tranche"])
_TAKES_ES = frozenset(["status", "bus", "campus", "bonus", "virus", "census", "alias", "gas", "lens", "canvas", "syllabus", "surplus"])


@lru_cache(maxsize=65536)
def split_identifier(name: str) -> tuple[str, ...]:
    """The lower-case words of a name: "StuID" gives ("student", "id")."""
    return tuple(piece.lower() for piece in _PIECE.findall(name)) or (name,)


@lru_cache(maxsize=65536)
def singular(word: str) -> str:
    """The singular of a lower-case English noun. Any other word comes back as it is, or nearly."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith(("smen", "rmen")):
        return word[:-2] + "an"
    if len(word) < 4 or word in _NOT_PLURAL or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word[:-1] in _KEEPS_E:
        return word[:-1]
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "zzes")) or word.removesuffix("es") in _TAKES_ES:
        return word[:-2]
    return word[:-1]
