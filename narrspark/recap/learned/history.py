"""The passages of the episodes so far, and how each stands to the episode that comes next.

A bounded number of passages is kept, from any episode, so each episode costs about the same.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.recap.blocks import OWN_EPISODES
from narrspark.recap.learned.lines import Array, Lines, relative
from narrspark.recap.learned.tallies import RECENT_DECAY, Tallies, row_of_entries, unit_rows
from narrspark.recap.wording import line_key, terms_in

# Passages that are kept, and how many of them one recap weighs.
KEPT, WEIGHED = 4000, 900
NEAR_WORDS, WIDE_WORDS = 50, 150
# A term in the coming synopsis counts as so many uses in the episode.
SYNOPSIS_USES = 3
# An episode's ties are judged against those of so many recent ones.
RECENT_EPISODES = 24
# A line this long that so many episodes say is a ritual, such as a title narration.
RITUAL_WORDS, RITUAL_EPISODES = 6, 3

_PAST = re.compile(r"\b(?:\w{3,}ed|was|were|did|had|told|said|saw|took|left|gave|ago|remember)\b")


class Pool(NamedTuple):
    """A row a passage. `near` and `wide` hold the roots of the counts of the terms around it.

    `echoes` is how like it were the episode after its own, all since, and the latest.
    """

    source: Array
    episode: Array
    centre: Array
    key: Array
    values: Array
    echoes: Array
    near: sparse.csr_array
    wide: sparse.csr_array

    def take(self, rows: Array) -> "Pool":
        return Pool(*(column[rows] for column in self))


@dataclass(frozen=True, slots=True)
class Passages:
    """What one recap chooses from. `ahead` holds the features that need the coming episode.

    A source is the `Lines` of the passage's episode, or None for a ritual.
    """

    sources: Array
    centres: Array
    older: Array
    blind: dict[str, Array]
    ahead: dict[str, Array]


class History:
    def __init__(self, words: Mapping[str, float]) -> None:
        self._words = words
        self._tallies = Tallies()
        self._pool: Pool | None = None
        self._has_pilot = False
        self._features: list[str] = []
        self._seasons: list[int] = []
        self._said: Counter[int] = Counter()
        self._rituals: list[int] = []

    def add(self, lines: Lines, allowed: Iterable[bool]) -> None:
        """Takes in an episode. Only `allowed` lines become the centres of passages."""
        tallies = self._tallies
        counts, named = self._count(lines.terms, lines.names)
        uses = counts.sum(axis=0)
        burst = np.log((uses + 0.5) / (tallies.uses / max(tallies.episodes, 1) + 0.5)).clip(0)
        if pool := self._pool:
            echo, age = self._echo(pool, lines, counts), tallies.episodes - pool.episode
            pool.echoes[age == 1, 0] = echo[age == 1]
            pool.echoes[:, 1] += (echo - pool.echoes[:, 1]) / np.minimum(age + 1, 6)
            pool.echoes[:, 2] = echo
        tallies.add(uses, named.sum(axis=0), counts[lines.middles > 0.8 * lines.total].sum(axis=0))
        self._has_pilot |= lines.episode.position < OWN_EPISODES
        self._seasons.append(EpisodeNumber.from_id(lines.episode.episode_id).season)
        for key in _long_lines(lines):
            self._said[key] += 1
            self._rituals += [key] * (self._said[key] == RITUAL_EPISODES)
        wording = lines.wording(self._words)
        centres = lines.centres(wording, allowed)
        if len(centres):
            self._keep(self._passages_of(lines, wording, centres, counts, burst * (uses > 1)))

    def _passages_of(
        self, lines: Lines, wording: Array, centres: Array, counts: sparse.csr_array, burst: Array
    ) -> Pool:
        tallies = self._tallies
        marks, uses, rarity = lines.middles[centres], counts.sum(axis=0), tallies.rarity()
        reach = lines.within(marks, NEAR_WORDS)
        near, wide = (reach @ counts).sqrt(), (lines.within(marks, WIDE_WORDS) @ counts).sqrt()
        unit = unit_rows(near, rarity)
        alike, gap = (unit @ unit.T).toarray(), (marks - marks[:, None]) / lines.pace
        own = lines.features(wording, centres)
        last_line = np.zeros(tallies.width, int)
        np.maximum.at(last_line, counts.indices, row_of_entries(counts))
        farewells = np.bincount(last_line, tallies.is_name() * np.log1p(uses), len(lines.keys))
        found = {
            "topical": near @ burst,
            "rare": near @ rarity,
            "like_the_end": near @ (rarity * np.log1p(tallies.late) * (uses > 1)),
            "last_seen": reach @ farewells,
            "like_later": _root_mean_square(alike, gap > WIDE_WORDS),
            "like_earlier": _root_mean_square(alike, gap < -WIDE_WORDS),
        }
        own |= {name: relative(values) for name, values in found.items()}
        self._features = list(own)
        sources = np.empty(len(centres), object)
        sources.fill(lines)
        keys = np.array([_hashed(lines.keys[centre]) for centre in centres])
        number, values = (
            np.full(len(centres), tallies.episodes - 1),
            np.column_stack([*own.values()]),
        )
        return Pool(sources, number, centres, keys, values, np.zeros((len(centres), 3)), near, wide)

    def _keep(self, pool: Pool) -> None:
        if self._pool:
            pairs = zip(self._pool, pool, strict=True)
            pool = Pool(
                *(
                    sparse.vstack(p, "csr") if sparse.issparse(p[0]) else np.concatenate(p)
                    for p in pairs
                )
            )
        self._pool = pool.take(_best(self._promise(pool), KEPT))

    def _count(self, *groups: Sequence[Sequence[str]]) -> list[sparse.csr_array]:
        counted = self._tallies.count(*groups)
        for matrix in (self._pool.near, self._pool.wide) if self._pool else ():
            matrix.resize((matrix.shape[0], self._tallies.width))
        return counted

    def _promise(self, pool: Pool) -> Array:
        """A rough score, which decides what is kept and weighed. The latest episode always is."""
        value = dict(zip(self._features, pool.values.T, strict=True))
        age = self._tallies.episodes - pool.episode
        standing = 0.3 * value["odds_close"] + 0.3 * value["odds_near"] + 1.5 * value["last_act"]
        return np.asarray(standing + 0.3 * pool.echoes[:, 1] - 0.9 * np.log(age) + 20 * (age == 1))

    def _echo(self, pool: Pool, lines: Lines, counts: sparse.csr_array) -> Array:
        """How like each passage is to the episode's stretches, on the whole."""
        rarity = self._tallies.rarity(counts.sum(axis=0))
        stretches = _stretches(lines, counts, rarity, WIDE_WORDS)
        return relative(_root_mean_square(unit_rows(pool.near, rarity) @ stretches))

    def passages(self, episode_id: str, coming: Lines | None) -> Passages | None:
        """The passages for the recap of `episode_id`, whose lines are `coming` if it may look."""
        if self._pool is None:
            return None
        pool, tallies = self._pool, self._tallies
        ahead: dict[str, Array] = {}
        said_again = _long_lines(coming) if coming else ()
        rituals = self._rituals + [k for k in said_again if self._said[k] + 1 == RITUAL_EPISODES]
        promise = self._promise(pool) - 40 * np.isin(pool.key, rituals)
        if coming:
            pool, ahead = self._ties(pool, promise, coming)
        else:
            pool = pool.take(_best(promise, WEIGHED))
        seasons, rarity = np.array(self._seasons), tallies.rarity()
        season, age = EpisodeNumber.from_id(episode_id).season, tallies.episodes - pool.episode
        one = np.ones(len(age))
        blind = dict(zip(self._features, pool.values.T, strict=True))
        blind |= dict(zip(("echo_next", "echo_since", "echo_latest"), pool.echoes.T, strict=True))
        blind |= _summed(pool, {"running": rarity * tallies.spread})
        blind |= _summed(pool, {"like_last_end": rarity * np.log1p(tallies.late)})
        blind |= {
            "one": one,
            "age": np.log(age),
            "aired": one * np.log(min(tallies.episodes, RECENT_EPISODES)),
            "premiere": one * (seasons[-1] != season),
            "same_season": one * (seasons == season)[pool.episode],
            "finale": one * np.append(seasons[1:] != seasons[:-1], False)[pool.episode],
            "pilot": one * (pool.episode == 0) * self._has_pilot,
        }
        sources = pool.source.copy()
        sources[np.isin(pool.key, rituals)] = None
        return Passages(sources, pool.centre, age > 1, blind, ahead)

    def _ties(self, pool: Pool, promise: Array, lines: Lines) -> tuple[Pool, dict[str, Array]]:
        """The passages most worth weighing, and their ties to the coming episode."""
        tallies = self._tallies
        synopsis = [terms_in(line_key(sentence)) for sentence in lines.episode.synopsis]
        counts, told = self._count(lines.terms, synopsis)
        uses = counts.sum(axis=0) + SYNOPSIS_USES * told.sum(axis=0)
        rarity, is_name = tallies.rarity(uses), tallies.is_name()
        usual = tallies.uses / tallies.episodes
        burst = np.log((uses + 0.7) / (usual + 0.7))
        back = np.log((uses + 0.7) / (tallies.recent / (1 - RECENT_DECAY**tallies.episodes) + 0.7))
        early = counts[lines.middles < 0.2 * lines.total].sum(axis=0)
        past = counts[np.array([bool(_PAST.search(key)) for key in lines.keys])].sum(axis=0)
        shared = rarity * np.log1p(uses)
        by_episode = {
            "shared": shared,
            "early": rarity * np.log1p(early),
            "burst": rarity * burst.clip(0) ** 2 * (uses > 1),
            "names_burst": is_name * burst,
        }
        by_passage = by_episode | {
            "opening": rarity * np.log1p(counts[lines.middles < 0.06 * lines.total].sum(axis=0)),
            "recalled": rarity * np.log1p(past),
            "back": rarity * back.clip(0) ** 2 * (uses > 1),
            "rare_shared": rarity**2 * (uses > 0) * (tallies.used_in > 1),
            "running_shared": shared * tallies.spread,
            "names_back": is_name * back,
            "names_early": is_name * np.log((5 * early + 2) / (usual + 2)).clip(0),
            "names_shared": is_name * shared,
            "names_absent": is_name * (uses == 0),
        }
        _, episode = np.unique(pool.episode, return_inverse=True)
        sums = (pool.wide @ np.column_stack([*by_episode.values()]).astype(np.float32)).T
        means = (
            np.column_stack([np.bincount(episode, s) for s in sums]) / np.bincount(episode)[:, None]
        )
        means = relative(means, among=means[-RECENT_EPISODES:])
        echo, tie = self._echo(pool, lines, counts), np.sqrt(pool.near @ by_episode["burst"])
        rows = _best(promise + 0.4 * (echo + relative(tie)), WEIGHED)
        pool = pool.take(rows)
        found = _summed(pool, by_passage) | {"echo_gain": echo[rows] - pool.echoes[:, 1]}
        for name, column in zip(by_episode, means.T, strict=True):
            found[f"episode_{name}"] = column[episode[rows]]
            found[f"previous_{name}"] = np.full(len(rows), column[-1])
        terms, row = pool.near.indices, row_of_entries(pool.near)
        for name, when in {"first_use": tallies.first, "last_use": tallies.last}.items():
            here = (when[terms] == pool.episode[row] + 1) * pool.near.data * shared[terms]
            found[name] = relative(np.bincount(row, here, len(rows)))
        stretches = _stretches(lines, counts, rarity, NEAR_WORDS + 10)
        for name, matrix in {"near": pool.near, "wide": pool.wide}.items():
            alike = unit_rows(matrix, rarity) @ stretches
            found[f"closest_{name}"] = relative(alike.max(axis=1))
            found[f"alike_{name}"] = relative(_root_mean_square(alike))
        return pool, found


def _summed(pool: Pool, by_term: Mapping[str, Array]) -> dict[str, Array]:
    table = np.column_stack([*by_term.values()]).astype(np.float32)
    return {
        f"{name}_{reach}": column
        for reach, matrix in {"near": pool.near, "wide": pool.wide}.items()
        for name, column in zip(by_term, relative(matrix @ table).T, strict=True)
    }


def _stretches(lines: Lines, counts: sparse.csr_array, rarity: Array, reach: int) -> Array:
    """(terms, stretches): the episode in stretches that overlap by half."""
    marks = np.arange(0, lines.total + 1, reach * lines.pace)
    return np.asarray(
        unit_rows((lines.within(marks, reach) @ counts).sqrt(), rarity).T.toarray("C")
    )


def _root_mean_square(values: Array, mask: Array | None = None) -> Array:
    if mask is None:
        return np.asarray(np.sqrt(np.square(values).mean(axis=1)))
    return np.asarray(np.sqrt(np.square(values * mask).sum(axis=1) / (mask.sum(axis=1) + 10)))


def _best(scores: Array, most: int) -> Array:
    return np.sort(np.argsort(-scores, kind="stable")[:most])


def _long_lines(lines: Lines) -> set[int]:
    return {_hashed(key) for key in lines.keys if key.count(" ") >= RITUAL_WORDS - 1}


def _hashed(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))
