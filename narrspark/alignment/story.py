"""A film cut up for the soft method: passages on one side, sentences and clauses on the other."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from narrspark.alignment.matrices import Indices
from narrspark.alignment.passages import PASSAGE_WORDS, Passage, split_passages
from narrspark.encoders.sentences import Vectors
from narrspark.records import Film, TextToEmbed
from narrspark.text.clauses import split_clauses
from narrspark.text.names import Names, find_names
from narrspark.text.pronouns import ENTITY_ID, Resolver, film_genders
from narrspark.text.tokens import stems, words

# Passages grow past their usual length rather than let (passages, sentences) outgrow this.
MAX_CELLS = 1_000_000

# Frequent words that an embedding does not miss. Stop words such as "not" and "into" it does.
_FILLER = frozenset(
    "a am an and are be do i is it just of oh so that the this to uh was well yeah you".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Units:
    """The summary at one grain. `owners` are sentence indices; `entities` count pronouns too."""

    texts: list[str]
    owners: Indices
    terms: list[list[str]]
    entities: list[list[str]]
    vectors: Vectors | None = None


@dataclass(frozen=True, slots=True)
class Story:
    """From `passages` to `vectors`, each field has an entry for each passage."""

    scene_count: int
    names: Names
    sentences: Units
    clauses: Units
    passages: list[Passage]
    scenes: Indices
    terms: list[list[str]]
    entities: list[list[str]]
    vectors: Vectors | None = None


def texts_to_embed(story: Story) -> list[TextToEmbed]:
    """Sentences, then clauses, then passages."""
    summary = [TextToEmbed(None, text) for text in story.sentences.texts + story.clauses.texts]
    return summary + passage_texts(story.passages)


def passage_texts(passages: Iterable[Passage]) -> list[TextToEmbed]:
    return [TextToEmbed(passage.scene_index, condensed(passage)) for passage in passages]


def with_vectors(story: Story, vectors: Vectors) -> Story:
    """`vectors` has a row for each of `texts_to_embed`."""
    blocks = np.split(vectors, [len(story.sentences.texts), len(vectors) - len(story.passages)])
    return replace(
        story,
        sentences=replace(story.sentences, vectors=blocks[0]),
        clauses=replace(story.clauses, vectors=blocks[1]),
        vectors=blocks[2],
    )


def read_story(film: Film) -> Story:
    names, passages = find_names(film), film_passages(film)
    # A passage may open in the middle of a speech, after its speaker's name.
    marked = [names.mark(", ".join([*passage.speakers[:1], passage.text])) for passage in passages]
    sentences = [[sentence.text] for sentence in film.sentences]
    clauses = [split_clauses(sentence.text) for sentence in film.sentences]
    genders = film_genders(film, names)
    return Story(
        scene_count=len(film.scenes),
        names=names,
        sentences=_units(sentences, names, Resolver(genders)),
        clauses=_units(clauses, names, Resolver(genders)),
        passages=passages,
        scenes=np.array([passage.scene_index for passage in passages]),
        terms=[stems(passage.text) for passage in passages],
        entities=[ENTITY_ID.findall(text) for text in marked],
    )


def condensed(passage: Passage) -> str:
    """The passage without punctuation, filler and repeated cues: it takes far fewer tokens."""
    named: set[str] = set()
    kept = []
    for line in passage.text.split("\n"):
        speaker, _, speech = line.partition(": ")
        repeated = speaker in named
        if speaker in passage.speakers:
            named.add(speaker)
        kept += words(speech if repeated else line)
    return " ".join(word for word in kept if word not in _FILLER and "'" not in word)


def film_passages(film: Film) -> list[Passage]:
    length = sum(e.text.count(" ") + 1 for scene in film.scenes for e in scene.elements)
    shortest = length * len(film.sentences) // MAX_CELLS
    return split_passages(film.scenes, words=max(PASSAGE_WORDS, shortest))


def _units(by_sentence: list[list[str]], names: Names, resolver: Resolver) -> Units:
    texts = [text for parts in by_sentence for text in parts]
    resolved = [resolver.resolve(names.mark(text)) for text in texts]
    return Units(
        texts=texts,
        owners=np.repeat(np.arange(len(by_sentence)), [len(parts) for parts in by_sentence]),
        terms=[stems(text) for text in texts],
        entities=[sorted(set(ENTITY_ID.findall(text))) for text in resolved],
    )
