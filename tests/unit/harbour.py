"""Small films for the alignment tests."""

from narrspark.records import Element, Film, Scene, Sentence


def scene(*lines):
    """A line is action, or a (speaker, speech) pair."""
    elements = [
        Element("action", None, line, 1, 1)
        if isinstance(line, str)
        else Element("dialogue", *line, 1, 1)
        for line in lines
    ]
    return Scene(None, 1, 1, tuple(elements))


def film(scenes, sentences):
    return Film(tuple(scenes), tuple(Sentence(n, text) for n, text in enumerate(sentences, 1)))


SCENES = [
    scene("At dawn ODILE VARGA mends a net on the quay. She hums.", ("ODILE", "I need twine.")),
    scene("Gulls wheel above the empty market. A shutter bangs."),
    scene("In the cellar, Bram steals a brass compass. He hides it.", ("BRAM", "Mine now.")),
    scene("A radio plays in a kitchen. Soup boils over."),
    scene("A storm wrecks the trawler on the reef.", ("ODILE", "Hold the rope, Bram!")),
    scene("Snow falls on parked bicycles."),
    scene("Under a pear tree, Odile buries the compass.", ("BRAM", "Forgive me, Odile.")),
]
SUMMARY = [
    "The fisher Odile Varga mends her net on the quay.",
    "Her brother Bram steals a compass from a cellar.",
    "A storm wrecks their trawler on a reef, and Odile buries the compass under a pear tree.",
]
LINKS = [(0, 0), (2, 1), (4, 2), (6, 2)]
HARBOUR = film(SCENES, SUMMARY)
