"""What subtitles show beside speech: repeats of it, advertisements, credits, titles and lyrics."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from narrspark.formats.episodes.captions.cues import Cue, Row
from narrspark.formats.episodes.notes import Notes
from narrspark.text.tokens import STOP_WORDS, is_personal

# Captions roll where this share of cues opens with the words that closed the cue before.
MIN_ROLLING_SHARE = 0.3
MAX_ROLLING_PAUSE_MS = 1000
MAX_ROLLED_WORDS = 60
# An animated line is drawn again for every frame or two.
FRAME_MS = 250

_ADDRESS = re.compile(
    r"\bwww\. ?\w\S*|\bhttps?:\S*|(?<![\w.@-])[\w.@-]{2,}(?-i:\.(?:com|org|net|tv|info|io))\b\S*",
    re.IGNORECASE,
)
_ADVERTISEMENT = re.compile(
    r"opensubtitles|addic7ed|subscene|podnapisi|\byify\b|\byts\.|amara\.org|osdb\.link"
    r"|advertise your product|become (?:a )?vip member|rate this subtitle|remove all ads"
    r"|choose the best subtitles|subtitles? (?:downloaded|search)|proudly presents?\W*$",
    re.IGNORECASE,
)
_PROMOTION = re.compile(
    r"\b(?:subs|subtitle|sous-titre|download|torrent|sync|caption|for more|for free)|subs?\.|-=|=-",
    re.IGNORECASE,
)
_TRADE = (
    r"sub(?:title[sd]?|titling|bed|s)|(?:re-?|pre)?sync(?:h?ed|h|hro(?:ni[sz](?:ed|ation))?)?"
    r"|(?:closed[- ])?caption(?:s|ed|ing)|transcri(?:pt|bed|ption)"
    r"|sous-titr\w+|subt[ií]tulos|untertitel\w*|sottotitoli|legendas?"
)
_CHORE = (
    r"ripped|rip|correct(?:ed|ions?)|translat(?:ed|ions?|or)|tim(?:ed|ings?)|encod(?:ed|ing)"
    r"|edit(?:ed|ing)|proofread(?:ing)?|improved|fixed|exten(?:ded|sion)|traduction|traducci[oó]n"
)
_FILLER = r"and|provided|created|made|possible|sponsored|paid|for|in|part|this|release|v[of]"
_CREDIT = re.compile(
    rf"\W*(?:(?:english|original|sdh|dvd|ocr|\w{{3,}}text) )?(?:(?P<trade>{_TRADE})|{_CHORE})"
    rf"(?:\W{{1,4}}(?:(?P<second>{_TRADE}|{_CHORE})|{_FILLER})){{0,6}}"
    r"(?:\s+(?:by|par|por|von)\b:?|\s*(?P<colon>:)|\s*©|\W*$)(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
# A cheap test that nearly all speech fails.
_MAYBE_CREDIT = re.compile(
    r"\.[a-z]{2}|www|:|©|\b(?:by|par|por|von|vip)\b|sub|sync|transcri|advertis|present|addic7|yify"
)
_EPISODE_NUMBER = re.compile(
    r"\b(?:s\d{1,2} ?e\d{1,3}|season \d{1,2}\W{1,4}episode \d{1,3})\b"
    r"|(?<![\w.])\d{1,2}x\d\d(?=\s*(?:[-–—:\"“]|(?-i:[A-Z])|$))",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[\w\"'”’)] ?(?:[.?!…,]{1,5}|--)[\"'”’]*$")
_NOTE = r"[♪♫♬♩¶]+|(?<!\S)\*(?!\S)|(?<!\S)#+(?![\w#])|^#(?=[^\W\d])"
_NOTES = re.compile(_NOTE)
_SONG_LABEL = re.compile(r"(?:song |music )?lyrics?|theme song|music", re.IGNORECASE)
_NEW_VOICE = re.compile(r"[-–—>]|[A-Z][A-Z .#\d]+:")


def without_repeats(cues: Sequence[Cue], notes: Notes) -> list[Cue]:
    """Each word once, though it is drawn on several layers or rolls up into the next cue."""
    cues = _without_layers(cues, notes)
    words = [[word for row in cue.rows for word in row.text.split()] for cue in cues]
    rolled = [0] + [
        _overlap(words[i - 1], words[i], cue.rows[0])
        if cue.start_ms - before.end_ms <= MAX_ROLLING_PAUSE_MS
        else 0
        for i, (before, cue) in enumerate(pairwise(cues), start=1)
    ]
    moves = sum(count > 0 and words[i] != words[i - 1] for i, count in enumerate(rolled))
    # One row that climbs above a new one is as telling as several looser overlaps.
    moves += any(
        count > 1
        and len(cue.rows) > 1
        and len(before.rows) > 1
        and before.rows[-1].text == cue.rows[0].text
        for (before, cue), count in zip(pairwise(cues), rolled[1:], strict=True)
    )
    if moves < max(2, MIN_ROLLING_SHARE * (len(cues) - 1)):
        return cues
    fresh = (
        replace(cue, rows=tuple(_without_first_words(cue.rows, count, notes)))
        for cue, count in zip(cues, rolled, strict=True)
    )
    return [cue for cue in fresh if cue.rows]


def _without_layers(cues: Sequence[Cue], notes: Notes) -> list[Cue]:
    kept: list[Cue] = []
    latest: dict[str, int] = {}
    for cue in cues:
        text = " ".join(row.text for row in cue.rows)
        if text in latest and _is_drawn_again(kept[latest[text]], cue):
            shown = kept[latest[text]]
            kept[latest[text]] = replace(shown, end_ms=max(shown.end_ms, cue.end_ms))
            notes.drop(cue.rows[0].line, "repeat", text)
        else:
            latest[text] = len(kept)
            kept.append(cue)
    return kept


def _is_drawn_again(shown: Cue, cue: Cue) -> bool:
    shorter = min(shown.end_ms - shown.start_ms, cue.end_ms - cue.start_ms)
    shared = shown.end_ms - cue.start_ms
    return shorter > 0 and (2 * shared >= shorter or (shared >= 0 and shorter <= FRAME_MS))


def _overlap(before: list[str], words: list[str], first_row: Row) -> int:
    """How many words end `before` and open `words`. One counts only if it stood alone."""
    for count in range(min(len(before), len(words), MAX_ROLLED_WORDS), 0, -1):
        if before[-count] == words[0] and before[-count:] == words[:count]:
            return count if count > 1 or len(before) == 1 or first_row.text == words[0] else 0
    return 0


def _without_first_words(rows: Sequence[Row], count: int, notes: Notes) -> Iterator[Row]:
    for row in rows:
        words = row.text.split()
        if count:
            notes.drop(row.line, "repeat", " ".join(words[:count]))
        if words[count:]:
            yield replace(row, text=" ".join(words[count:]))
        count = max(count - len(words), 0)


def without_credits(cues: Sequence[Cue], notes: Notes) -> Iterator[Cue]:
    """Drops advertisements and subtitlers' credits, but not a sentence above one in its cue."""
    for index, cue in enumerate(cues):
        texts = [row.text for row in cue.rows]
        cut = len(texts)
        if _MAYBE_CREDIT.search(" ".join(texts).lower()):
            at_edge = index in (0, len(cues) - 1)
            starts = [0, *(i + 1 for i, text in enumerate(texts[:-1]) if _is_finished(text))]
            parts = [(a, texts[a:b]) for a, b in pairwise([*starts, len(texts)])]
            cut = next((a for a, rows in parts if _is_credit(rows, at_edge=at_edge)), cut)
        for row in cue.rows[cut:]:
            notes.drop(row.line, "advertisement or credit", row.text)
        if cut:
            yield cue if cut == len(texts) else replace(cue, rows=cue.rows[:cut])


def without_title_cards(cues: Iterable[Cue], notes: Notes) -> Iterator[Cue]:
    """Drops a cue that gives the episode's number, perhaps with the show's title and its own."""
    for cue in cues:
        if _is_title_card(" ".join(row.text for row in cue.rows)):
            for row in cue.rows:
                notes.drop(row.line, "title card", row.text)
        else:
            yield cue


def _is_title_card(text: str) -> bool:
    """Speech that names an episode makes the number a part of its sentence."""
    if not (number := _EPISODE_NUMBER.search(text)):
        return False
    before, after = text[: number.start()], text[number.end() :].lstrip(", ").split()
    leads_in = is_personal(before) or not STOP_WORDS.isdisjoint(before.lower().split()[-1:])
    runs_on = bool(after) and (after[0] in STOP_WORDS or after[0] in ("?", "!"))
    follows_speech = len(before.split()) > 1 and _SENTENCE_END.search(before.strip())
    return not (leads_in or runs_on or follows_speech)


def _is_finished(text: str) -> bool:
    return text[-1] in ".?!" and _SENTENCE_END.search(text) is not None


def _is_credit(rows: Sequence[str], *, at_edge: bool) -> bool:
    text = " ".join(rows)
    is_sentence = _SENTENCE_END.search(text) is not None
    if _ADVERTISEMENT.search(text):
        return True
    if address := _ADDRESS.search(text):
        rest = _ADDRESS.sub("", text)
        if re.search(r"\b(?:I|[Mm]y|[Ss]?[Hh]e|[Tt]hey)\b", rest) or text.endswith("?"):
            return False
        stands_alone = len(rest.split()) < 2 and not is_sentence
        is_link = address[0].lower().startswith(("www", "http"))
        promotes = _PROMOTION.search(text) is not None
        return promotes or stands_alone or (at_edge and is_link) or (is_link and not is_sentence)
    credits = (_CREDIT.match(" ".join(rows[i:])) for i in range(min(len(rows), 3)))
    return any(_names_a_maker(credit, is_sentence=is_sentence) for credit in credits if credit)


def _names_a_maker(credit: re.Match[str], *, is_sentence: bool) -> bool:
    """Tells "Synced by otter" from "Synced by the night guard." and "Translation: we lose."."""
    rest = credit["rest"].split()
    plain = [word for word in rest if word.islower() and word not in ("and", "of", "for", "by")]
    reads_as_prose = is_personal(credit["rest"]) or (
        len(plain) > 1 and (is_sentence or any(word in STOP_WORDS for word in plain))
    )
    if not rest:
        return bool(credit["trade"]) and not is_sentence
    if credit["trade"] or credit["second"]:
        return not (reads_as_prose and (is_sentence or not credit["colon"]))
    return not (reads_as_prose or is_sentence or credit[0].lstrip("- ")[0].islower())


def is_song_label(speaker: str | None) -> bool:
    """Whether what stands in a speaker's place says that a song is heard, as "Lyrics:" does."""
    return speaker is not None and _SONG_LABEL.fullmatch(speaker) is not None


def without_lyrics(rows: Sequence[Row], notes: Notes) -> Sequence[Row]:
    """One cue's rows less what is sung: text after a note, up to the next note or voice."""
    if not any(_NOTES.search(row.text) for row in rows):
        return rows
    spoken, singing = [], False
    for row in rows:
        parts = _NOTES.split(row.text)
        singing = singing and not _NEW_VOICE.match(row.text)
        if len(parts) == 1:
            said = [] if singing else parts
        elif len(parts) == 2 and not parts[1].strip():
            # A note that only closes the row ends a song, unless a sentence ends before it.
            is_sung = singing or not parts[0].rstrip().endswith((".", "?", "!"))
            said, singing = [] if is_sung else parts[:1], False
        else:
            said, singing = parts[::2], len(parts) % 2 == 0
        text = " ".join(" ".join(said).split())
        if text != row.text:
            notes.drop(row.line, "song", row.text)
        if any(map(str.isalnum, text)) and not (len(parts) > 1 and text.endswith(":")):
            spoken.append(replace(row, text=text))
    return spoken
