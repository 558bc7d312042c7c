"""Whether a few words in capitals name a place, as a slugline without INT. or EXT. does."""

import re

_PLACES = """
    abbey academy agency airport aisle alcove alley altar annex apartment aquarium arcade archive
    area arena armory armoury asylum atrium attic auditorium avenue backstage bakery balcony bank
    bar barge barn barracks base basement bay bazaar beach belfry bistro bleachers block bluff
    boardwalk boat bog booth boulevard boutique brewery bridge brig brothel building bungalow bunker
    bureau bus cab cabin cafe café cafeteria camp campsite campus canal canteen canyon car caravan
    carnival carriage casino castle catacomb cathedral catwalk causeway cave cavern cell cellar
    cemetery center centre chalet chamber chapel chateau church cinema circus city clearing cliff
    clinic cloister closet club coast cockpit college compartment compound concourse condo
    conservatory consulate convent corner corridor cottage court cove crater creek crossing
    crossroads crypt cubicle dairy dam deck deli den department depot desert diner disco district
    ditch dock dojo dorm dormitory downstairs downtown dump dune dungeon elevator embankment embassy
    entrance estate exterior factory farm ferry floor ford forest forge fort fortress foundry foyer
    gallery galley garage garden gazebo ghetto glacier glade gorge grocery grotto grove gully gym
    gymnasium hall hangar harbor harbour headquarters heath hideout hill home hospital hostel hotel
    hq hut infirmary inn interior intersection island jail jetty junction jungle kiosk kitchen lab
    laboratory lagoon lair lake landing lane larder laundromat laundry lavatory lawn ledge library
    lift limo limousine lobby lodge loft lot lounge mall manor mansion marina market marsh meadow
    mess mezzanine mill mine monastery moor morgue mortuary mosque motel mountain museum
    neighborhood neighbourhood nightclub nursery oasis observatory ocean office orchard orphanage
    outpost outskirts overpass paddock palace pantry park parlor parlour pass passage pasture path
    patio pavilion peak penitentiary pharmacy pier pit plain plant plantation plateau platform plaza
    pond pool porch port prairie precinct prison promenade pub quad quarry quarters quay ramp ranch
    range ravine reception rectory refectory refinery reservoir residence resort restaurant ridge
    rink river road roof ruins sacristy salon saloon sanctuary sauna sawmill school scullery sea
    sewer shack shaft shed shelter ship shore shrine sidewalk silo site slope slum smithy spa square
    stable stadium stage staircase stairs stairwell stall station steps stop store stream street
    studio study suburb suite summit supermarket surgery swamp synagogue tarmac tavern taxi temple
    tenement tent terminal terrace theater theatre toilet tomb tower town trail trailer train tram
    trench truck tunnel underpass underwater university upstairs valley van vault veranda verandah
    vestibule vestry viaduct vicarage villa village ward wasteland waterfall waterfront wharf wing
    woodland woods works yacht zoo
"""
_PLACE_ENDINGS = (
    "room", "house", "yard", "shop", "field", "ground", "hall", "side", "shed", "bank", "store",
    "hilltop", "rooftop", "clifftop", "mountaintop", "hallway", "highway", "freeway", "driveway",
    "stairway", "subway", "runway", "motorway", "alleyway", "passageway", "walkway", "railway",
)  # fmt: skip
# What sluglines name when they only turn the camera or tell of a sound, a time or a person.
_OTHERS = """
    again alarm arm audience bang beat bell black blackness blood body book boom bottle box boy
    camera card child click clock crack crash crowd darkness day door end everyone explosion eye
    face feet figure finger fire fist flash foot footage frame friday girl gun gunshot guy hand he
    head her him his i image it key knife knock later laughter letter light lightning man map men
    mirror moment monday monitor morning motion mouth music newspaper night noise note nothing pause
    people phone photo photograph picture saturday scream screen shadow she sign silence siren slam
    smash sound suddenly sunday table telephone television then they thud thunder thursday time
    tuesday tv voice watch we wednesday wham white window woman women year you
"""
_PLACE_WORDS = frozenset(_PLACES.upper().split())
_OTHER_WORDS = frozenset(_OTHERS.upper().split())
_NAMED_PLACES = frozenset({"HOTEL", "LAKE", "MOUNT", "FORT", "CAFE", "CAFÉ", "CAMP", "ROUTE"})

_ARTICLE = re.compile(r"\A(?:THE|AN?|ANOTHER) ")
_AFTER_NOUN = re.compile(
    r" (?:OF|AT|IN|ON|TO|BY|NEAR|OUTSIDE|INSIDE|BEHIND|ABOVE|BELOW|UNDER|FROM|WITH|INTO|AGAIN)\b.*"
    r"| ?[,/–—].*| -.*|\. .{4,}"
    r"| (?:#?\d+\w?|[A-Z]|ONE|TWO|THREE|FOUR|FIVE|SIX|SEVEN|EIGHT|NINE|TEN)\Z"
)
_PART_OF = re.compile(r"\A(?:THE )?(?:TOP|FOOT|EDGE|BACK|FRONT|END|BOTTOM|REAR) OF ")
_NO_NOUN_PHRASE = re.compile(
    r" (?:THE|AN?|IS|ARE|AND|HIS|HER|THEIR) |\b(?:HE|SHE|WE|THEY)\b|[^\w '’.&#-]"
    r"|\A(?:ACROSS|ALONG|AROUND|AT|BACK ON|BEHIND|BY|DOWN|FROM|IN|NEAR|THROUGH|TO|UP|WITH) "
)
# Other endings are mostly those of people and of verbs.
_PLAIN_NOUN = re.compile(r"(?:[^\W\d]|['’])++(?<!ER|OR|ED)(?<!MAN|MEN|IST|ING|ERS)")
_MOST_WORDS = 5


def names_place(location: str) -> bool | None:
    """By its main noun. None for a noun that is not known either way."""
    phrase = _ARTICLE.sub("", _AFTER_NOUN.sub("", _PART_OF.sub("", location)))
    words = phrase.replace("-", " ").split()
    if not 0 < len(words) <= _MOST_WORDS or _NO_NOUN_PHRASE.search(phrase):
        return False
    forms = {words[-1], words[-1].removesuffix("S"), words[-1].removesuffix("ES")}
    if forms & _OTHER_WORDS or words[-1] in ("INSIDE", "OUTSIDE", "ASIDE"):
        return False
    if forms & _PLACE_WORDS or any(form.lower().endswith(_PLACE_ENDINGS) for form in forms):
        return True
    if words[0] in _NAMED_PLACES:
        return True
    return None if _PLAIN_NOUN.fullmatch(words[-1]) else False
