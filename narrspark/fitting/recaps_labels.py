"""A series' stored episodes, with the places that its broadcast recaps quote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from narrspark.evaluation.recaps import MIN_QUOTES, WINDOW_WORDS, GoldRecap, Quote
from narrspark.fitting.recaps_weights import RecapExample
from narrspark.formats.episodes.opening import is_story, without_own_recaps
from narrspark.recap.clips import Clip
from narrspark.recap.learned.history import History, Passages
from narrspark.recap.learned.lines import Array, Lines
from narrspark.recap.wording import line_key
from narrspark.records import Episode

# The shares of the unquoted lines and passages that are sampled.
LINE_SAMPLE, PASSAGE_SAMPLE = 0.25, 0.12
# A passage is credited with the quotations this near its centre: wholly there, and by half here.
CREDITED_WORDS = 60
# A recap with fewer quotations than this counts for less.
FULL_QUOTES = 10


class Show:
    """`gold` keeps the recaps, by episode, that quote enough of the stored episodes."""

    def __init__(
        self, series_id: str, episodes: Iterable[Episode], gold: Sequence[GoldRecap]
    ) -> None:
        self.series_id = series_id
        told = filter(is_story, without_own_recaps(episodes))
        self.lines = {episode.episode_id: Lines(episode) for episode in told}
        self.gold = {
            recap.episode: recap
            for recap in gold
            if recap.episode in self.lines
            and sum(quote.episode in self.lines for quote in recap.quotes) >= MIN_QUOTES
        }
        self._numbers = {
            episode_id: np.maximum.accumulate([moment.line for moment in lines.moments])
            for episode_id, lines in self.lines.items()
        }

    def quoted_rows(self, quote: Quote) -> list[int]:
        """The sentences on a quotation's lines that share most of its words, or else the first."""
        if quote.episode not in self.lines:
            return []
        numbers, keys = self._numbers[quote.episode], self.lines[quote.episode].keys
        start, stop = numbers.searchsorted([quote.start_line, quote.end_line + 1]).tolist()
        before = int(numbers.searchsorted(numbers[max(start - 1, 0)]))
        wanted = set(line_key(quote.text).split())
        said = {row: set(keys[row].split()) for row in range(before, stop)}
        found = [r for r, s in said.items() if len(s & wanted) > 0.6 * min(len(s), len(wanted))]
        return found or [start if start < stop else max(start - 1, 0)]

    def telling_rows(self) -> defaultdict[str, set[int]]:
        """By episode, the lines that any recap quotes."""
        quoted: defaultdict[str, set[int]] = defaultdict(set)
        for quote in (quote for recap in self.gold.values() for quote in recap.quotes):
            quoted[quote.episode].update(self.quoted_rows(quote))
        return quoted

    def labelled_lines(self) -> Iterator[tuple[str, Sequence[str], bool]]:
        """A sample of the quoted episodes' lines: episode, cues, and whether it is quoted."""
        quoted = self.telling_rows()
        random = np.random.default_rng(0)
        for episode_id, lines in self.lines.items():
            if len(rows := quoted[episode_id]) >= MIN_QUOTES:
                sampled = np.flatnonzero(random.random(len(lines.keys)) < LINE_SAMPLE).tolist()
                for row in sorted(rows.union(sampled)):
                    yield episode_id, lines.cues(row), row in rows

    def passages(self, words: Mapping[str, float], wanted: Sequence[str]) -> dict[str, Passages]:
        """What the recaps of the `wanted` episodes choose from."""
        history, found = History(words), {}
        for episode_id, lines in self.lines.items():
            if episode_id in wanted and (passages := history.passages(episode_id, lines)):
                found[episode_id] = passages
            if episode_id == wanted[-1]:
                break
            history.add(lines, lines.stands_alone)
        return found

    def example(self, episode_id: str, passages: Passages) -> RecapExample:
        spans = [
            (source, centre, centre)
            for source, centre in zip(passages.sources, passages.centres, strict=True)
        ]
        gaps = self._gaps(episode_id, spans)
        quoted = ((gaps <= CREDITED_WORDS) * (1 - gaps / CREDITED_WORDS / 2)).sum(axis=1)
        quoted *= min(gaps.shape[1], FULL_QUOTES) / (quoted.sum() or 1)
        random = np.random.default_rng(len(episode_id) + gaps.shape[1])
        kept = (quoted > 0) | (random.random(len(quoted)) < PASSAGE_SAMPLE)
        features = {name: v[kept] for name, v in (passages.blind | passages.ahead).items()}
        stands_for = np.where(quoted > 0, 1, 1 / PASSAGE_SAMPLE)
        return RecapExample(features, passages.older[kept], quoted[kept], stands_for[kept])

    def hits(self, episode_id: str, clips: Sequence[Clip]) -> list[tuple[bool, bool]]:
        """For each quotation: whether a clip is near it, and whether it is a callback."""
        spans = []
        for clip in clips:
            lines = self.lines[clip.episode_id]
            first = lines.moments.index(clip.moments[0])
            spans.append((lines, first, first + len(clip.moments) - 1))
        recap, near = self.gold[episode_id], self._gaps(episode_id, spans) <= WINDOW_WORDS
        older = [quote.episode != recap.previous for quote in recap.quotes]
        return [
            (bool(shown.any()), is_older) for shown, is_older in zip(near.T, older, strict=True)
        ]

    def _gaps(self, episode_id: str, spans: Sequence[tuple[Lines | None, int, int]]) -> Array:
        """(spans, quotations): the words between each run of lines and each quotation."""
        quoted = [
            (self.lines[q.episode], rows[0], rows[-1])
            if (rows := self.quoted_rows(q))
            else (None, 0, 0)
            for q in self.gold[episode_id].quotes
        ]
        (ours, start, end), (theirs, low, high) = _in_words(spans)[:, :, None], _in_words(quoted)
        gaps = np.maximum(np.maximum(low - end, start - high), 0)
        return np.where((ours == theirs) & (theirs >= 0), gaps, 10 * CREDITED_WORDS)


def _in_words(spans: Sequence[tuple[Lines | None, int, int]]) -> Array:
    """(3, spans): each one's episode, first word and last."""
    found = [
        (lines.episode.position, lines.starts[a], lines.starts[b] + lines.lengths[b])
        if lines
        else (-1, 0, 0)
        for lines, a, b in spans
    ]
    return np.array(found).reshape(-1, 3).T
