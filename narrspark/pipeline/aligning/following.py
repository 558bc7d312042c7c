"""After aligning: verdicts follow their texts to a story with another id, or are reported.

A verdict that is in force stays where it is. A story that arrives with its two texts, and has no
verdicts of its own, gets a copy.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import pyarrow as pa
import pyarrow.dataset as ds

from narrspark.pipeline.aligning.corrections import WITHDRAWN, pair_of
from narrspark.pipeline.aligning.new_verdicts import pairs_of
from narrspark.pipeline.aligning.stored import decide_again, stored_story
from narrspark.pipeline.job import Job
from narrspark.pipeline.outcome import Outcome
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import StoredStory, stored_episodes, stored_films
from narrspark.warehouse.tables import CORRECTIONS, EPISODE, FILM, name_in, owner_of

_QUOTED_CHARACTERS = 60

ByOwner = defaultdict[str, list[Row]]


def settle_verdicts(job: Job, movie_ids: Collection[str], series_ids: Collection[str]) -> None:
    """The last step of aligning these titles. If it is cut short, the next run finishes it."""

    def is_input(row: Row) -> bool:
        return row.get("movie_id") in movie_ids or row.get("series_id") in series_ids

    verdicts = by_owner(job.writer.snapshot.rows(CORRECTIONS.name))
    others = _holders_of_others_sentences(job.writer.snapshot, verdicts)
    _hand_over(job, verdicts, stories_of(job.writer.snapshot, filter(is_input, others)))
    report_waiting(job, filter(is_input, job.writer.snapshot.rows(CORRECTIONS.name)))


def report_waiting(job: Job, rows: Iterable[Row]) -> None:
    outcome = Outcome()
    for row in rows:
        if pair_of(row) is None and row["verdict"] != WITHDRAWN:
            outcome.counts["unplaced_corrections"] += 1
            sentence, scene = row["sentence"], row["scene"].partition("\n")[0]
            outcome.warn(
                "unplaced_correction",
                name_in(row["owner"]),
                f"the correction for {sentence[:_QUOTED_CHARACTERS]!r} and "
                f"{scene[:_QUOTED_CHARACTERS]!r} no longer fits; "
                "it waits in the table `corrections`",
            )
    job.commit(outcome)


def by_owner(rows: Iterable[Row]) -> ByOwner:
    found: ByOwner = defaultdict(list)
    for row in rows:
        found[row["owner"]].append(row)
    return found


def sentence_rows(snapshot: Snapshot, texts: Collection[str]) -> Iterator[Row]:
    """The stored sentences, of films and episodes, that have one of these texts."""
    wanted = ds.field("text").isin(pa.array(texts, pa.string()))
    for tables in (FILM, EPISODE) if texts else ():
        yield from snapshot.rows(tables.sentences.name, [*tables.ids, "text"], wanted)


def stories_of(snapshot: Snapshot, rows: Iterable[Row]) -> Iterator[StoredStory]:
    """The stored stories whose ids these rows have."""
    named = {owner_of(row): row for row in rows}
    films = {row["movie_id"] for row in named.values() if row.get("movie_id")}
    series = {row["series_id"] for row in named.values() if row.get("series_id")}
    stories = chain(
        stored_films(snapshot, films) if films else (),
        stored_episodes(snapshot, series) if series else (),
    )
    return (story for story in stories if owner_of(story.head) in named)


def _holders_of_others_sentences(snapshot: Snapshot, verdicts: ByOwner) -> Iterator[Row]:
    judges = defaultdict(set)
    for row in chain(*verdicts.values()):
        judges[row["sentence"]].add(row["owner"])
    found = sentence_rows(snapshot, list(judges))
    return (row for row in found if judges[row["text"]] - {owner_of(row)})


def _hand_over(job: Job, verdicts: ByOwner, heirs: Iterable[StoredStory]) -> None:
    """The heirs are committed before their donors, so a crash between the two loses nothing."""
    outcome, updated = Outcome(), []
    given: defaultdict[str, ByOwner] = defaultdict(lambda: defaultdict(list))
    for heir in heirs:
        rows, gifts = _inherit(heir, verdicts, is_new=heir.head["run_id"] == job.run_id)
        if len(rows) > len(verdicts[owner_of(heir.head)]):
            updated.append(replace(stored_story(job, heir), corrections=rows))
            for donor, some in gifts.items():
                text = f"verdicts that followed their texts from {name_in(donor)}: {len(some)}"
                outcome.note("verdicts_followed", heir.story_id, text)
        given[heir.story_id] = gifts
    counts, notices = job.counts.copy(), len(job.notices)
    decide_again(job, updated, {})
    # The run has counted these stories, and said what it has to say of them.
    job.counts, job.notices = counts, job.notices[:notices]
    for rejection in job.rejections:
        given.pop(rejection.path, None)
    handed = by_owner(row for gifts in given.values() for row in chain(*gifts.values()))
    stored = by_owner(job.writer.snapshot.rows(CORRECTIONS.name)) if handed else {}
    for donor, some in handed.items():
        gone = {_decision(row) for row in some if pair_of(row) is None}
        kept = [row for row in stored[donor] if pair_of(row) or _decision(row) not in gone]
        if len(kept) < len(stored[donor]):
            outcome.put(donor, {CORRECTIONS.name: kept})
    job.commit(outcome)


def _inherit(
    heir: StoredStory, verdicts: Mapping[str, Sequence[Row]], *, is_new: bool
) -> tuple[list[Row], ByOwner]:
    """The heir's rows with those that it takes, and the latter as their donors have them."""
    owner, pairs = owner_of(heir.head), pairs_of(heir)
    rows = list(verdicts.get(owner, ()))
    takes_copies = is_new and not any(map(pair_of, rows))
    ids = {**dict.fromkeys(FILM.ids + EPISODE.ids), **heir.ids, "owner": owner}
    gifts: ByOwner = defaultdict(list)
    for donor, all_its_rows in verdicts.items():
        offered = [row for row in all_its_rows if takes_copies or pair_of(row) is None]
        known = [row for row in offered if pairs.sentences.holds(row["sentence"])]
        is_same_story = 2 * len(known) > len(offered)
        if donor == owner or not any(map(pairs.holds, known)):
            continue
        is_vacated = is_same_story and not any(map(pair_of, all_its_rows))
        judged = set(map(pair_of, rows)) - {None}
        had = set(map(_decision, rows))
        for row in offered if is_same_story else filter(pairs.holds, known):
            located = pairs.locate(row | ids).row
            pair = pair_of(located)
            if _decision(row) in had:
                gifts[donor].append(row)
            elif pair not in judged and (pair or is_vacated):
                gifts[donor].append(row)
                rows.append(located)
    return rows, gifts


def _decision(row: Row) -> tuple[str, ...]:
    """What stays the same as a verdict moves."""
    return row["scene"], row["sentence"], row["verdict"], row["run_id"]
