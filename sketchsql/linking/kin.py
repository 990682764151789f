"""Words that hint at a name without being it: directed and director, born and birth, oldest and age."""

from __future__ import annotations

from functools import lru_cache

from sketchsql.data.values_text import stem

SAME = {
    "surname": ("last", "name"),
    "forename": ("first", "name"),
    "sex": ("gender",),
    "telephone": ("phone",),
}
"""Words that are read as others, in names and in questions alike."""
BEFORE_NAME = {"given": "first", "christian": "first", "family": "last"}
"""What a question's word before "name" stands for, if the schema does not have it."""

_ENDINGS = "ation ition ment ship anci enci anc enc ion iti ant ent est al er or ur li".split()  # noqa: SIM905
_FAMILIES = """
    birth born; sale sold sell seller; pay paid; death die died dead; spend spent; buy bought;
    write wrote written;
    teach taught; win won winner; lose lost loser loss; build built; hold held; send sent; begin began begun;
    flight flew fly; weight weigh; give gave given; take took taken; sing sang sung; drive drove driven;
    speak spoken; deliver delivery; describe description; subscribe subscription; prescribe prescription;
    admit admission; submit submission; produce production; register registration; day daily;
    sign signature; occupy occupancy occupant; expire expiry; complain complaint; lend lent loan
"""
_HINTS = """
    old older oldest young younger youngest: age birth
    tall taller tallest: height
    heavy heavier heaviest lighter lightest: weight kg
    long longer longest shorter shortest: length duration
    wide wider widest narrow narrower narrowest: width
    deep deeper deepest shallow shallower shallowest: depth
    thick thicker thickest thin thinner thinnest: thickness
    far farther farthest further furthest nearest closest: distance km mile mileage
    hot hotter hottest warmer warmest cold colder coldest coolest: temperature
    fast faster fastest quickest slower slowest: speed
    big bigger biggest roomiest spacious: size area capacity
    expensive cheap cheaper cheapest priciest dearest costly: price cost
    populous populated inhabitant: population
    kilo kilogram kg gram lb tonne ton: weight kg
    kilometre kilometer km mile: distance km mile mileage
    metre meter centimetre centimeter cm mm: length height width depth
    litre liter gallon: volume
    square sqm sqft acre hectare: area size sqm sqft
    degree celsius fahrenheit: temperature
    first: 1
    second: 2
    third: 3
    cost: price
    price: cost
    earn earner: salary wage income
    salary: wage
    wage: salary
    client buyer: customer
    customer: client
    staff worker: employee
    employee: staff
    vendor: supplier
    supplier: vendor
    movie: film
    film: movie
    nation: country
    country: nationality nation citizenship
    mobile cellphone: phone cell
    colour: color
    color: colour
    zip zipcode postcode: postal zip
    postal: zip postcode
"""
_HEADS = {stem(word): stem(family.split()[0]) for family in _FAMILIES.split(";") for word in family.split()}
SUGGESTS = {
    stem(word): [stem(name) for name in names.split()]
    for words, names in (line.split(":") for line in _HINTS.strip().splitlines())
    for word in words.split()
}
"""The stems of names that a question's stem suggests."""


@lru_cache(maxsize=1 << 16)
def root(stemmed: str) -> str:
    """What a word shares with those derived from it: direct, director and direction."""
    if stemmed in _HEADS:
        return _HEADS[stemmed]
    for ending in _ENDINGS:
        if stemmed.endswith(ending) and len(stemmed) - len(ending) >= (3 if ending in ("er", "ment") else 4):
            stemmed = stem(stemmed.removesuffix(ending) + "ed")
            break
    return stemmed.removesuffix("at") if len(stemmed) > 5 else stemmed
