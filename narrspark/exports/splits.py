"""Train, validation and test splits by story, with drafts of one story kept together.

A story that was exported in a split stays there. Each export that assigns any adds a file to the
warehouse's own folder. No file is ever changed, so an export needs no lease and runs beside a job.
"""

import hashlib
import io
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import scipy

from narrspark.errors import InputError
from narrspark.exports.export import Export
from narrspark.locations import list_folder, read_file, write_file
from narrspark.records import Notice
from narrspark.text.sketches import Sketch, alike, sketch
from narrspark.warehouse.manifest import OWN_FOLDER
from narrspark.warehouse.stories import StoredStory

SPLITS = ("train", "validation", "test")

_SKETCH = pa.list_(pa.uint64())
_SCHEMA = pa.schema(
    {"story_id": pa.string(), "split": pa.string(), "script": _SKETCH, "summary": _SKETCH}
)


@dataclass(eq=False)
class Member:
    """A story as it is now, or as it was when it was given its split."""

    story_id: str
    script: Sketch
    summary: Sketch
    split: str | None = None

    @classmethod
    def of(cls, story: StoredStory) -> "Member":
        script = sketch(scene["text"] for scene in story.scenes)
        return cls(story.story_id, script, sketch(row["text"] for row in story.sentences))


def splits_of(export: Export, stories: Iterable[StoredStory]) -> dict[str, str]:
    """Each story's split by its `story_id`, if splits are asked for.

    Films and episodes are split apart, so that films split alike in every kind of export.
    """
    splits: dict[str, str] = {}
    for kind, group in groupby(stories if export.options.splits else (), lambda s: s.tables.kind):
        splits |= {member.story_id: str(member.split) for member in _assigned(export, kind, group)}
    return splits


def _assigned(export: Export, kind: str, stories: Iterable[StoredStory]) -> list[Member]:
    """New stories go where the shares fall short. `kind` is "film" or "episode"."""
    warehouse, shares = export.snapshot.location, export.options.splits
    folder = f"{warehouse}/{OWN_FOLDER}/splits/{kind}s"
    earlier, present = list(_recorded(folder)), list(map(Member.of, stories))
    by_id = {member.story_id: member.split for member in earlier}
    new: list[Member] = []
    free: list[list[Member]] = []
    for group in draft_groups([*earlier, *present]):
        recorded = [member for member in group if member.split]
        now = [member for member in group if not member.split]
        own = {member.story_id: member.split for member in reversed(recorded)}
        # The text counts for more than the id, which a renumbered episode takes from another.
        known = [*(m.split for m in recorded), *(by_id.get(m.story_id) for m in now)]
        for member in now:
            member.split = own.get(member.story_id) or next(filter(None, known), None)
        new += (member for member in now if member.story_id not in own)
        if now and not any(known):
            free.append(now)
        if len({member.split for member in now}) > 1:
            where = ", ".join(f"{member.story_id} in {member.split}" for member in now)
            text = f"drafts of one story were exported in different splits: {where}"
            export.tell(Notice("split_drafts", now[0].story_id, text))
    _fill(free, Counter(member.split for member in present), shares)
    sizes = Counter(member.split for member in present)
    counted = ", ".join(f"{name} {sizes[name]}" for name in SPLITS)
    export.note("splits", f"{kind.title()}s by split: {counted}")
    named = zip(SPLITS, shares, strict=True)
    if empty := [name for name, share in named if share and not sizes[name]]:
        text = f"no {kind} is in {' or '.join(empty)}, as too few are new and unlike the others"
        export.tell(Notice("empty_split", "splits", text))
    try:
        _record(folder, new)
    except OSError as error:
        text = f"the new splits cannot be recorded, so a later export may move them: {error}"
        export.tell(Notice("splits_not_recorded", warehouse, text))
    return present


def draft_groups(members: Sequence[Member]) -> list[list[Member]]:
    """Stories that are joined by much the same script, or much the same summary, in their order."""
    if not members:
        return []
    joined = alike([m.script for m in members]) + alike([m.summary for m in members])
    groups = defaultdict(list)
    _, labels = scipy.sparse.csgraph.connected_components(joined, directed=False)
    for member, group in zip(members, labels, strict=True):
        groups[group].append(member)
    return list(groups.values())


def _fill(groups: list[list[Member]], sizes: Counter[str | None], shares: Sequence[float]) -> None:
    """Give each group a split. `sizes` counts the stories by the split that they have so far."""
    groups.sort(key=lambda group: hashlib.sha256(min(m.story_id for m in group).encode()).digest())
    named = zip(SPLITS, shares, strict=True)
    quotas = {name: sizes.total() * share / sum(shares) for name, share in named if share > 0}
    first, *held_out = quotas
    spared = 0 if sizes[first] else 1
    for name in reversed(held_out):
        room = max(1, round(quotas[name])) - sizes[name]
        for member in _take(groups, room, spared=spared, at_least_one=not sizes[name]):
            member.split = name
    for member in (member for group in groups for member in group):
        member.split = first


def _take(
    groups: list[list[Member]], room: int, *, spared: int, at_least_one: bool
) -> list[Member]:
    """Remove groups that hold at most `room` stories, and leave at least `spared` groups."""
    taken: list[Member] = []
    for group in groups[::-1]:
        if len(groups) > spared and len(taken) + len(group) <= room:
            taken += group
            groups.remove(group)
    if at_least_one and not taken and len(groups) > spared:
        taken = min(groups, key=len)
        groups.remove(taken)
    return taken


def _recorded(folder: str) -> Iterator[Member]:
    """Oldest first."""
    for name in sorted(entry.base_name for entry in list_folder(folder)):
        if name.endswith(".parquet") and not name.startswith("."):
            try:
                table = pq.read_table(io.BytesIO(read_file(f"{folder}/{name}") or b""))
            except pa.ArrowInvalid as error:
                advice = "restore it, or delete it to have its stories split anew"
                raise InputError(f"{folder}/{name}", f"it is damaged; {advice}") from error
            for row in (row for batch in table.to_batches(1024) for row in batch.to_pylist()):
                script, summary = (np.array(row[part], np.uint64) for part in ("script", "summary"))
                yield Member(row["story_id"], script, summary, row["split"])


def _record(folder: str, members: Sequence[Member]) -> None:
    if members:
        content = io.BytesIO()
        pq.write_table(pa.Table.from_pylist(list(map(vars, members)), _SCHEMA), content)
        name = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{uuid.uuid4().hex[:6]}.parquet"
        write_file(f"{folder}/{name}", content.getvalue())
