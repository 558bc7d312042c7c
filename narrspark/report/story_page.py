"""What the page of a film or an episode shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from narrspark.evaluation.link_scores import Tally, score_links, tally
from narrspark.evaluation.links import Gold, Pair
from narrspark.output.files import safe_name
from narrspark.pipeline.aligning.corrections import decided_at
from narrspark.report.lines import lines_html
from narrspark.report.suggestions import Suggestion, suggest_scenes
from narrspark.text.times import clock
from narrspark.warehouse.earlier.migration import scene_lines
from narrspark.warehouse.rows import Row
from narrspark.warehouse.series import is_timed
from narrspark.warehouse.stories import StoredStory, doubts_of
from narrspark.warehouse.tables import FILM


def film_href(movie_id: str) -> str:
    return f"films/{safe_name(movie_id)}.html"


def episode_href(series_id: str, episode_id: str) -> str:
    return f"episodes/{safe_name(series_id, episode_id)}.html"


@dataclass(frozen=True)
class StoryPage:
    """`gold` is None for a story without labels. `corrections` are its rows of that table."""

    story: StoredStory
    gold: Gold | None
    corrections: Sequence[Row]

    @property
    def title(self) -> str:
        return str(self.story.head["title"] or self.story.story_id)

    @property
    def href(self) -> str:
        ids = self.story.ids
        return film_href(**ids) if "movie_id" in ids else episode_href(**ids)

    @cached_property
    def links(self) -> dict[Pair, Row]:
        return {_pair_of(link): link for link in self.story.links}

    @cached_property
    def imported(self) -> dict[Pair, Row]:
        """The warehouse's newest decision on each pair."""
        rows = sorted(self.corrections, key=decided_at)
        return {_pair_of(row): row for row in rows if self.holds(_pair_of(row))}

    @cached_property
    def suggestions(self) -> dict[Pair, Suggestion]:
        return suggest_scenes(replace(self.story, lines=self.lines))

    @property
    def gold_pairs(self) -> frozenset[Pair]:
        return self.gold.links if self.gold else frozenset()

    @property
    def agreement(self) -> Tally | None:
        return tally(self.links.keys(), self.gold) if self.gold else None

    @property
    def figures(self) -> dict[str, float | None]:
        return {
            "Scenes": len(self.story.scenes),
            "Sentences": len(self.story.sentences),
            "Links": len(self.links),
            "Match": self.story.head["match_score"],
            "Link F1": score_links([self.agreement]).link_f1 if self.agreement else None,
        }

    @property
    def warnings(self) -> list[str]:
        head = self.story.head
        warnings = doubts_of(head)
        if not all(map(self.holds, self.gold_pairs)):
            warnings.append(
                "the gold links name scenes or sentences that this "
                f"{self.story.tables.kind} does not have"
            )
        standing = (row for row in self.corrections if row["verdict"] != "withdrawn")
        if lost := sum(not self.holds(_pair_of(row)) for row in standing):
            warnings.append(f"imported verdicts that no longer fit the text: {lost}")
        return warnings

    def holds(self, pair: tuple[int | None, int | None]) -> bool:
        scene, sentence = pair
        if scene is None or sentence is None:
            return False
        return scene < len(self.story.scenes) and sentence < len(self.story.sentences)

    @cached_property
    def lines(self) -> list[Row]:
        """Each with an `anchor`: line-7, then line-7-2 for a further sentence of that line."""
        blank = dict.fromkeys(FILM.lines.schema.names)
        from_text = (blank | line for scene in self.story.scenes for line in scene_lines(scene))
        lines = self.story.lines or list(from_text)
        seen: Counter[int] = Counter()
        for line in lines:
            seen[number := line["start_line"]] += 1
            line["anchor"] = f"line-{number}" + (f"-{seen[number]}" if seen[number] > 1 else "")
        return lines

    @cached_property
    def scenes_html(self) -> list[str]:
        suggested = [
            {"scene_index": scene, "sentence_index": sentence, "evidence": suggestion.evidence}
            for (scene, sentence), suggestion in self.suggestions.items()
        ]
        lines, links = _by_scene(self.lines), _by_scene(self.story.links + suggested)
        return [lines_html(lines[i], links[i]) for i in range(len(self.story.scenes))]

    def time(self, milliseconds: int | None) -> str:
        """A start, as 4:07, or ~4:07 where no subtitle gives it."""
        if milliseconds is None:
            return ""
        return ("~" if milliseconds in self.estimated_starts else "") + clock(milliseconds)

    @property
    def moments(self) -> Row:
        """For story_player.js, the times of the lines by anchor, of scenes and of links."""
        scenes = (s for s in self.story.scenes if not s.get("probably_cut"))
        return {
            "lines": _spans((line["anchor"], line) for line in self.lines),
            "scenes": _spans((scene["scene_index"], scene) for scene in scenes),
            "links": _spans(("/".join(map(str, pair)), link) for pair, link in self.links.items()),
        }

    @cached_property
    def estimated_starts(self) -> set[int]:
        return {line["start_ms"] for line in self.story.lines if line["time_estimated"]}


def _spans(rows: Iterable[tuple[object, Row]]) -> dict[str, tuple[int, int]]:
    timed = ((name, row) for name, row in rows if is_timed(row))
    return {str(name): (row["start_ms"], row["end_ms"]) for name, row in timed}


def _pair_of(row: Row) -> Pair:
    return row["scene_index"], row["sentence_index"]


def _by_scene(rows: list[Row]) -> defaultdict[int, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["scene_index"]].append(row)
    return groups
