"""Who speaks in a transcript, and where each turn begins."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from narrspark.formats.episodes.cleaning import is_divider, mentions_credit
from narrspark.formats.screenplay.conventions import voice_owner
from narrspark.text.tokens import STOP_WORDS, is_personal

MIN_TURNS = 2
# Names without a colon ("MARA Get down!") count only in a file that is written that way.
MIN_BARE_SHARE = 0.15

_PARTICLE = (
    r"(?:d[aeiou]|de[lnrs]|della|d[ao]s|v[ao]n|te[nr]|l[aeo]|[aeu]l|b[ei]n|bint|ibn|abu|a[fp]|zu"
    r"|mac|ó|ní|y|st\.|the)"
)
_NUMBERED = r"\d\. ?|\d{1,3}(?i:st|nd|rd|th|(?:-\d){2}|[- ]y(?:ea)?rs?[- ]old)? |#"
_OPENER = rf"(?:{_NUMBERED}|young |old |(?:{_PARTICLE} ){{1,2}})"
_CAPITALISED = r"(?:[a-z]{1,3}['’-]|[a-z]{1,2}|\d{1,3}-?|['’])?[^\W\d_a-zß-ÿа-я][\w'’#/-]{0,30}"
_TITLE = (
    r"(?i:mrs?|ms|drs?|prof|rev|fr|st|sgt|lt|col|gen|capt|cpt|cmdr|maj|cpl|pvt|adm|det|insp|sen)"
)
_WORD = rf"(?:{_TITLE}\.(?:{_CAPITALISED})?|(?:[A-Z]\.){{1,6}}[A-Z]?|[JS][rR]\.|{_CAPITALISED})"
_JOINER = rf"(?:(?:{_PARTICLE}|of|and|in|&) ){{0,2}}"
_NEXT_WORD = rf"(?:{_WORD}|[\"“]{_CAPITALISED}[\"”]|#? ?\d{{1,3}}(?![\d:]\d))"
# Every word is capitalised, but for particles and numbers. Ends in a quantifier: add ? for lazy.
NAME = rf"{_OPENER}?{_WORD}(?: {_JOINER}{_NEXT_WORD}){{0,3}}"
_NAME = (
    rf"(?:{_OPENER}?{_CAPITALISED}(?:\.\w{{0,9}}){{0,6}}|\d+(?i:st|nd|rd|th) \w+)"
    r"(?: [\w.'’#&/-]{1,30}){0,3}?"
    rf"|{NAME}(?:, {NAME})?|\d of \d+|#\d+"
)
_VOICE = r"(?: (?i:voice[- ]?over|v\.?o\.?|o\.?s\.?))?(?: ?[(\[][^()\[\]]{0,80}[)\]])?"
_LABEL = re.compile(rf"(?=[^:]{{1,160}}:)({_NAME}){_VOICE} ?:(?!\d|//)\s*")
_CUE = re.compile(rf"([^\W\d_a-z][^a-z!?,:()]{{1,30}}?)(?<![.-]){_VOICE}")
_BARE_LABEL = re.compile(
    r"((?:MRS?\. |[MD][RS]\. )?[A-Z]{2,}(?: [A-Z#\d]{2,}){0,3}) +(?=[A-Z(\"'.])"
)
_LOWER_CASE_LABEL = re.compile(r"([a-z]+): +(?=[A-Z(\[])")
_GLUED_LABEL = re.compile(r"[.?!](?<=[a-z].)\"? ?([A-Z]\w+): \"?[A-Z]")
_NOT_A_NAME = re.compile(
    r"(?:cut|fade|dissolve|previously|scene|notes?|title|caption|setting|location|revised"
    r"|episode|season|act|int|ext|interior|exterior|later|meanwhile|flash(?:back)?|end"
    r"|warning|danger|caution|attention|notice|remember|listen|look|dear|answer|question|translation"
    r"|(?:rule|step|lesson|plan|phase|chapter|part|day|exhibit) (?:[#\d]+|one|two|three|\w$)"
    r"|(?:first|second|third|one|two|three|next|finally|fact|result|problem|reason|cause|verdict"
    r"|diagnosis|status|subject|time|date|name|address|destination|motive|example|correction"
    r"|conclusion|update|wanted|quote|okay|ok|yes|no|well|p\.?s|good news|bad news)(?=\.?$))\b",
    re.IGNORECASE,
)
_PHRASE = re.compile(
    r" Later$|^(?:Over|On|Via) |S\w\dE\d|^(?:An?|The|It) (?:\w+ )?(?:reads|says|shows)$"
)
ROLE_WORD = (
    r"(?:(?:wo)?m[ae]n|boy|girl|child|kid|guy|lady|narrator|announcer|reporter|guard|officer|cop"
    r"|agent|doctor|nurse|driver|pilot|soldier|operator|waiter|waitress|dispatcher|captain|leader"
    r"|chief|commander|member|owner|worker|clerk|assistant|attendant)(?: #? ?\d+)?"
)
_ROLE = re.compile(rf"(?:\S+ )?{ROLE_WORD}|all|both|(?:(?:fe)?male |\w+'s )?voice", re.IGNORECASE)
_WRITING = re.compile(
    r"\b(?:an? (?:\w+ )?(?:sign|notice|banner|poster|plaque)|(?:that|which) (?:reads|says))\Z"
)
_SOUND = re.compile(
    r"\b(?:(?:sigh|laugh|chuckle|giggle|gasp|groan|grunt|moan|scoff|scream|shout|yell|whisper|sob"
    r"|sniff|sniffle|snort|cough|sneeze|pant|exhale|inhale|breathe|clear|stammer|stutter|mutter"
    r"|mumble|murmur|whimper|whistle|hum|sing|speak|crie|cry|weep|yawn|gulp|growl|roar|bark|howl"
    r"|hiss|shriek|squeal|wail|cheer|clap|knock|ring|beep|buzz|click|clatter|crash|bang|thud|slam"
    r"|creak|rumble|honk|chime|open|close|continue|play|stop|start|echoe|echo|snore|spit|nod|smile"
    r"|grin|shrug|pause|beat|enter|exit|exeunt|leave|snicker|shudder|wince|strain|gunshot|footstep"
    r"|siren|door|phone|bell|alarm|engine|noise|sound|explosion|applause|laughter|music|song|theme"
    r"|thunder|static|silence|gunfire|chatter|wind|rain|indistinct|inaudible|unintelligible|quiet"
    r"|soft|loud|angry|nervous|sarcastic|aside|offscreen|english|spanish|french|german|russian"
    r"|clang|clank|clink|crack|crunch|snap|splash|thump|rattle|rustle|screech|squeak|chirp|whoosh"
    r"|boom|blast|tap|tick|toll|whir|whine|meow|neigh|burp|belch|hiccup|kiss|gag|retch|choke|shush"
    r"|crowd|horn|feedback|flashback|radio|tv|dialogue|narration|continued|cont'd|off"
    r"|voice|breath|tone|korean|japanese|chinese|arabic|italian|latin|accent)s?"
    r"|(?!sterling|irving|fleming|channing|manning|darling|alfred|mildred|winifred|mohamm?ed)"
    r"[a-z]{3,}(?:ing|ed)|\w{2,}(?:[^aeiourl]|ful|ical|al|ive|ri)ly)\b",
    re.IGNORECASE,
)
_ALSO_IN_NAMES = frozenset({"of", "and", "the", "will", "may", "do", "all", "both"})


class Turn(NamedTuple):
    """A paragraph's text from `start` to `speech` introduces what `speaker` says next."""

    speaker: str
    start: int
    speech: int
    narrated: bool = False


def has_stop_word(name: str) -> bool:
    """Whether a label holds a word such as "this", which a phrase has and a name has not."""
    words = name.lower().removeprefix("the ").split()
    return any(word in STOP_WORDS and word not in _ALSO_IN_NAMES for word in words)


def is_role(name: str) -> bool:
    """Whether this is a label such as "Old Man" or "Guard #2"."""
    return _ROLE.fullmatch(name) is not None


def is_sound(text: str) -> bool:
    """Whether text in brackets tells a sound or a manner of speaking, and is thus no name."""
    return _SOUND.search(text) is not None and not _ROLE.fullmatch(text)


@lru_cache(maxsize=1024)
def display_name(label: str) -> str:
    """`McBRIDE` as `McBride`, and `2ND GUARD` as `2nd Guard`. Mixed case stays as typed."""
    label = voice_owner(label.strip("#") if label.endswith("#") else label)
    if not re.sub(
        rf"\b(?:Ma?c|D[aei]|L[ae]|[dlo]['’]|{_PARTICLE} |[MD]rs?\. )|\d\w*", "", label
    ).isupper():
        return label
    label = re.sub(r"[^\W\d_a-z]{2,}", lambda word: word[0].capitalize(), label)
    label = re.sub(r"(?<=\d)(?:St|Nd|Rd|Th)\b|['’]S\b", lambda end: end[0].lower(), label)
    return re.sub(r"\bMc[a-z]", lambda start: f"Mc{start[0][2].upper()}", label)


@lru_cache(maxsize=2048)
def label_of(line: str) -> re.Match[str] | None:
    """The `Name:` that starts a line."""
    label = _LABEL.match(line) if ":" in line else None
    return label if label and could_be_name(label[1]) else None


def cue_of(line: str) -> str | None:
    """The name on a line that holds nothing else."""
    cue = _CUE.fullmatch(line) or (line.rstrip().endswith(":") and _LABEL.fullmatch(line))
    return cue[1] if cue and could_be_name(cue[1]) and not is_divider(line) else None


@lru_cache(maxsize=1024)
def could_be_name(label: str) -> bool:
    return not _NOT_A_NAME.match(label) and not mentions_credit(label) and not _PHRASE.search(label)


def _is_one_name(speaker: str, rest: str) -> bool:
    """Whether `rest` belongs to the label, as in "Guard captain" and unlike in "Guard nods"."""
    is_described = is_role(speaker) and rest.startswith((" with ", " in "))
    return is_described or rest.startswith(" and ") or is_role(speaker + rest)


class Cast:
    """A transcript's regular speakers, and the way in which it names them."""

    def __init__(self, lines: Sequence[str]) -> None:
        lines = [line for line in lines if line]
        labelled = [label[1] for label in map(label_of, lines) if label]
        cued = [cue for cue in map(cue_of, lines) if cue]
        bare = [label[1] for label in map(_BARE_LABEL.match, lines) if label]
        self._bare = len(bare) > max(len(labelled), len(cued), MIN_BARE_SHARE * len(lines))
        self.cued = 2 * len(cued) > len(labelled) and not self._bare
        turns = Counter(name.lower() for name in labelled + cued + (bare if self._bare else []))
        glued = [name for line in lines for name in _GLUED_LABEL.findall(line)]
        turns.update(name.lower() for name in glued if could_be_name(name))
        subjects = [label.split()[0].lower() for label in labelled if " " in label]
        turns.update([name for name in subjects if name in turns])
        self._names = {name for name, count in turns.items() if count >= MIN_TURNS}
        shortest_first = sorted(self._names, key=lambda name: (len(name), name))
        self._known = known = (
            rf"(?=[^a-z])((?i:{'|'.join(map(re.escape, shortest_first)) or '(?!)'}))"
        )
        self._turn = re.compile(
            rf"(?:^|(?<=[.?!\"”)\]]))\s*{known}{_VOICE}(,? [a-z][^:.?!\"]{{0,120}})? ?:(?!\d)\s*"
        )
        self._turns: dict[str, list[Turn]] = {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    def is_subject_of(self, text: str) -> bool:
        """Whether the text begins as "Mara opens ..." does."""
        acts = r"(?: (?:\w+ly |then )?\w+(?:s|ing)\b| and [A-Z])"
        return re.match(self._known + acts, text) is not None

    def starts_turn(self, line: str) -> bool:
        turns = self.turns(line)
        return bool(turns) and turns[0].start == 0

    def turns(self, paragraph: str) -> list[Turn]:
        """Each turn of a paragraph: the one that opens it, and any glued on behind."""
        if paragraph not in self._turns:
            self._turns[paragraph] = list(self._find_turns(paragraph))
        return self._turns[paragraph]

    def _find_turns(self, paragraph: str) -> Iterator[Turn]:
        if first := self._opening_turn(paragraph):
            yield first
        start = first.speech if first else 0
        for match in self._turn.finditer(paragraph, start) if ":" in paragraph[start:] else ():
            # "Mara pins up a notice: no swimming" narrates, and nobody speaks.
            runs_on = match[2] and paragraph[match.end() : match.end() + 1].islower()
            if not (runs_on or is_personal(match[2] or "") or _WRITING.search(match[2] or "")):
                yield Turn(display_name(match[1]), match.start(), match.end(), bool(match[2]))

    def _opening_turn(self, paragraph: str) -> Turn | None:
        label = label_of(paragraph) or (_BARE_LABEL.match(paragraph) if self._bare else None)
        if not label:
            slip = _LOWER_CASE_LABEL.match(paragraph)
            return Turn(slip[1].title(), 0, slip.end()) if slip and slip[1] in self else None
        name = label[1]
        regular = self._turn.match(paragraph)
        if regular and regular[2] and not _is_one_name(regular[1], regular[2]):
            return None
        speech = paragraph[label.end() :]
        names_place = name not in self and self.is_subject_of(speech) and not is_personal(speech)
        return None if names_place else Turn(display_name(name), 0, label.end())
