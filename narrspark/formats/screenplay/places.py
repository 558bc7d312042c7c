"""Whether a few words in capitals name a place, as a slugline without INT. or EXT. does."""

import re

_PLACES = """
    abattoir abbey academy agency airlock airport aisle alcove alley allotment altar amphitheater
    anchorage annex apartment aquarium arcade archive area arena armory armoury asylum atrium attic
    auditorium avenue aviary backstage bakery balcony bandstand bank bar barge barn barracks base
    basement basin bay bazaar beach belfry berth bistro bivouac bleachers block bluff boardwalk boat
    bog booth boulevard boutique bower brasserie brewery bridge brig brothel building bullpen
    bungalow bunker bureau burrow bus cab cabin caboose cafe cafeteria café camp campsite campus
    canal cannery canteen cantina canyon car caravan carnival carport carriage casino castle
    catacomb cathedral catwalk causeway cave cavern cell cellar cemetery center centre chalet
    chamber chancel chapel chateau checkpoint church cinema circus citadel city clearing cliff
    clinic cloister closet club coast cockpit college colliery commissary compartment compound
    concourse condo confessional conservatory consulate container convent coop corner corral
    corridor cottage court cove crater creek crematorium crevasse crossing crossroads crypt cubicle
    dairy dam deck deli dell den department depository depot desert diner disco dispensary
    distillery district ditch dock dojo dorm dormitory downstairs downtown dugout dump dune dungeon
    elevator embankment embassy emporium enclosure entrance escalator esplanade estate estuary
    exterior factory farm ferry fjord floor footpath ford forest forge fort fortress foundry foyer
    freezer freighter funicular gallery galley gangway gantry garage garden garret gazebo ghetto
    glacier glade gondola gorge granary grocery grotto grove gully gym gymnasium hall hamlet hangar
    harbor harbour hatchery hayloft headland headquarters heath helipad hideout hill home hospice
    hospital hostel hotel hovel hq hut igloo infirmary inn interior intersection island islet jail
    jetty junction jungle kennel kiosk kitchen lab laboratory lagoon lair lake landing lane larder
    launderette laundromat laundry lavatory lawn ledge library lido lift limo limousine liner lobby
    lockup lodge loft lot lounge mall manor mansion marina market marketplace marquee marsh
    mausoleum meadow mess mezzanine mill mine monastery monument moor morgue mortuary mosque motel
    mountain museum nave neighborhood neighbourhood newsstand nightclub nursery oasis observatory
    ocean office orchard orphanage outcrop outpost outskirts overlook overpass paddock pagoda palace
    pantry parapet park parlor parlour parsonage pass passage pasture path patio pavilion peak
    peninsula penitentiary pharmacy piazza pier pit pizzeria plain plant plantation plateau platform
    plaza pond pool porch port portico prairie precinct prison promenade pub pylon quad quarry
    quarters quay racetrack ramp rampart ranch range ravine reactor reception rectory reef refectory
    refinery reservoir residence resort restaurant ridge rink river road roof rotunda ruins sacristy
    salon saloon sanatorium sanctuary sanitarium sauna sawmill school scullery sea seafront seminary
    sewer shack shaft shed shelter ship shore shrine sickbay sidewalk silo site slipway slope slum
    smithy solarium spa spillway square stable stadium stage staircase stairs stairwell stall
    station steamer steeple steps stockade stoop stop store stream street studio study submarine
    suburb suite summit supermarket surgery swamp synagogue tanker tannery tarmac tavern taxi temple
    tenement tent terminal terrace theater theatre thicket toilet tomb tower town trail trailer
    train tram trawler trench truck tugboat tundra tunnel turret underpass underwater university
    upstairs valley van vault veranda verandah vestibule vestry viaduct vicarage villa village wagon
    ward wasteland watchtower waterfall waterfront weir wharf wilderness windmill winery wing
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
# Places whose main noun, alone, is a thing.
_COMPOUND = re.compile(
    r"\b(?:(?:SIGNAL|(?:TELE)?PHONE|CALL|SENTRY|PRESS|JURY|WITNESS|OPERA|COMMENTARY) BOX"
    r"|(?:TICKET|TELLER|DRIVE-THRU) (?:WINDOW|COUNTER)|(?:SEA|WATER|RIVER|LAKE|WESTERN) FRONT"
    r"|FIRE ESCAPE|(?:CARGO|SHIP['’]S) HOLD)\Z"
)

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
    if _COMPOUND.search(phrase):
        return True
    forms = {words[-1], words[-1].removesuffix("S"), words[-1].removesuffix("ES")}
    if forms & _OTHER_WORDS or words[-1] in ("INSIDE", "OUTSIDE", "ASIDE"):
        return False
    if forms & _PLACE_WORDS or any(form.lower().endswith(_PLACE_ENDINGS) for form in forms):
        return True
    if words[0] in _NAMED_PLACES:
        return True
    return None if _PLAIN_NOUN.fullmatch(words[-1]) else False
