"""The many ways to type a transcript, rewritten as one: `Name: text`, and `[directions]`."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from narrspark.formats.episodes.cleaning import is_divider
from narrspark.formats.episodes.speakers import (
    NAME,
    could_be_name,
    has_stop_word,
    is_role,
    is_sound,
    label_of,
)

# A way of naming speakers without a colon counts only where this share of lines uses it.
MIN_FORM_SHARE = 0.15

_TABLE_ROW = re.compile(r"(?=<tr\b|</table)", re.IGNORECASE)
_CELL = re.compile(r"<t[dh]\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_BOLD_TAG = re.compile(r"</?(?:b|strong)>|\[/?b\]", re.IGNORECASE)
_COLUMN = re.compile(
    r"(?:speakers?|characters?|name|who|role|person|lines?|dialog(?:ue)?|text|speech|quote|says"
    r"|time(?:code|stamp)?|start|end|no\.?|#|[-: ]*)",
    re.IGNORECASE,
)

_TIME = r"\d{1,3}:\d\d(?::\d\d){0,2}(?:[.,]\d{1,3})?"
_TIMES = rf"{_TIME}(?: ?(?:[-–—]+>?|to) ?{_TIME})?"
_BRACKETED_TIME = re.compile(rf"[\[(<{{] ?(?:{_TIMES}|(?:\d+h ?)?\d+m ?\d+s) ?[\])>}}] ?")
_LEADING_TIME = re.compile(rf"{_TIMES}(?! ?[aApP]\.?[mM]\b)(?:\s*[-–—|:>]\s|\s|$)\s*")
_TIME_BY_NAME = re.compile(rf"({NAME}?)(?:(?: [-–—@|•]|,)? {_TIME}(?: ?:|$)|: {_TIME} (?=[^a-z]))")
_COUNTER = re.compile(r"\d{1,4}(?:[.):]? |$)")

_HEADING = re.compile(r"#{1,6} +(.*?)[ #]*|={2,6} *([^=]+?) *={2,6}")
_BULLET = re.compile(r"(?:(?:[-*+•]|[:;]+) +|>+ *|[:;]+(?='''))+")
_LINK = re.compile(
    r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]|\[([^\[\]]+)\]\((?:https?:|[/#.])[^()\s]*\)"
)
_EMPHASISED = re.compile(r"(\*{1,3}|_{1,3}|'{2,3})(?=[^\s*_])(.{1,400}?)(?<=[^\s*_])\1(?!\w)")
_STARRED = re.compile(r"\*(?<![\w*]\*)([^\W\d][^*]{2,200})\*(?![\w*])")
_ITALIC_BRACKETS = re.compile(r"(?<![*_])([*_])(\([^()]*\)|\[[^\[\]]*\])\1(?![*_])")
_UNDERSCORED = re.compile(r"(?<!\w)_([^\W_][^_]{0,200})_(?!\w)")
_OTHER_BRACKETS = re.compile(r"\{([^{}]{2,300})\}|<([^\W\d][^<>@/=]{2,300})>")
_ACTS = re.compile(r"(?:s?he|they) |(?:\w+ly )?[a-z]{2,}(?:[^s\W]s|ing) ", re.IGNORECASE)

_VOICE = r"(?: ?[(\[][^()\[\]]{0,80}[)\]])?"
_ENCLOSED = rf"[\[(<{{【] ?(?P<name>{NAME})(?:(?:,| -) [\w. -]{{2,30}}| ?\([^()]{{0,40}}\))?"
_ENCLOSED_LABEL = re.compile(rf"{_ENCLOSED}(?:: ?[\])>}}】]| ?[\])>}}】] ?:) *")
_ALONE = re.compile(rf"(?P<name>{NAME})(?<![.-]){_VOICE}$")
_FORMS = (
    re.compile(rf"{_ENCLOSED} ?[\])>}}】] *(?:[-–—] )?"),
    re.compile(rf"\*\*(?P<name>{NAME}?)\.?\*\*{_VOICE} *(?:[-–—] )?(?![ a-z:])"),
    re.compile(rf"(?P<name>{NAME}?){_VOICE}(?: ?(?:[–—>]|--)| -|-(?= )) *(?=[^a-z\s])"),
    re.compile(r"(?P<name>(?:MRS?\. |DR\. )?[A-Z]{3,}(?: [A-Z]{2,}){0,2})\. +(?=\S)"),
    re.compile(r"(?P<name>[a-zß-ÿ][\w'’.]{1,20}(?: [\w'’]{1,20})?) ?: +"),
    _ALONE,
)


def with_tables_flattened(page: str) -> str:
    """HTML in which each table row of a name and a speech is a paragraph. Lines are kept."""
    return "".join(map(_flattened, _TABLE_ROW.split(page)))


def _flattened(row: str) -> str:
    head, *cells = _CELL.split(row)
    if len(cells) < 2 or not head.lower().startswith("<tr"):
        return row
    texts = [" ".join(html.unescape(_TAG.sub("", cell[:2000])).split()) for cell in cells]
    name, speech = _name_and_speech(texts)
    if speech is None:
        return row if name is None else "\n" * row.count("\n")
    before = "\n" * sum(part.count("\n") for part in [head, *cells[:speech]])
    after = "\n" * sum(cell.count("\n") for cell in cells[speech + 1 :])
    body = re.sub(r"</?(?:p|div|br)\b[^<>]*>", " ", cells[speech], flags=re.IGNORECASE)
    label = f"{html.escape(name)}: " if name else ""
    breaks = "\n" * body.count("\n")
    return f"{before}<p>{label}{' '.join(body.split())}</p>{breaks}{after}"


def _name_and_speech(cells: Sequence[str]) -> tuple[str | None, int | None]:
    """A row's speaker and the index of its text: ("", None) for a header, and Nones if unlike."""
    if all(map(_COLUMN.fullmatch, cells)):
        return "", None
    filled = [i for i, cell in enumerate(cells) if cell and not re.fullmatch(r"[\W\d]+", cell)]
    if len(filled) == 1 and cells[0] != cells[filled[0]]:
        return "", filled[0]
    if len(filled) == 2 and label_of(f"{(name := cells[filled[0]].strip('*_: '))}:"):
        return name, filled[1]
    return None, None


def with_bold_as_markdown(text: str) -> str:
    return _BOLD_TAG.sub("**", text)


def plain_lines(lines: Sequence[str]) -> list[str]:
    """The same number of lines, stripped, without times and markup, and labelled alike."""
    lines = [" ".join(line.split()) for line in _without_columns(lines)]
    if lines[:1] == ["---"] and "---" in lines[1:20]:
        end = lines.index("---", 1)
        if all(re.match(r"[a-z_]+:|-|$", line) for line in lines[1:end]):
            lines[:end] = [""] * end
    lines = _without_times([_without_decoration(line) for line in lines])
    headings = {i for i, line in enumerate(lines) if line[:1] in "#=" and _HEADING.fullmatch(line)}
    for index in headings:
        lines[index] = lines[index].strip("#= ")
    bold = _relabelled(lines, _FORMS[1:2])
    lines = _relabelled([_without_emphasis(line) for line in bold], _FORMS)
    return [
        f"# {line}" if index in headings and not line.endswith(":") else _with_directions(line)
        for index, line in enumerate(lines)
    ]


def _without_columns(lines: Sequence[str]) -> Sequence[str]:
    """Rows of a Markdown table, or of cells between tabs."""
    rows = {}
    for index, line in enumerate(lines):
        if separator := "|" if "|" in line else "\t" if "\t" in line else None:
            cells = [cell.strip() for cell in line.strip(" ").removeprefix("|").split(separator)]
            name, speech = _name_and_speech(cells)
            if name is not None:
                text = "" if speech is None else cells[speech]
                rows[index] = (name, f"{name}: {text}" if name else text)
    if sum(bool(name) for name, _ in rows.values()) < _least(lines):
        return lines
    return [rows[index][1] if index in rows else line for index, line in enumerate(lines)]


def _least(lines: Sequence[str]) -> float:
    return max(2, MIN_FORM_SHARE * sum(map(bool, lines)))


def _without_decoration(line: str) -> str:
    bullet = _BULLET.match(line)
    line = line[bullet.end() :] if bullet and not is_divider(line) else line
    line = _ITALIC_BRACKETS.sub(r"\2", line) if "*" in line or "_" in line else line
    line = line.replace("：", ": ", 1).strip() if "：" in line[:40] else line
    return _LINK.sub(r"\1\2", line) if "]" in line else line


def _without_times(lines: list[str]) -> list[str]:
    """A bare time may be part of a speech, so it goes only if a label or the file says so."""
    stamped = [
        _LEADING_TIME.match(line.replace("*", "")) or _TIME_BY_NAME.match(line) for line in lines
    ]
    is_stamped = sum(map(bool, stamped)) >= _least(lines)
    counters = list(map(_COUNTER.match, lines))
    counted = [count and label_of(count.string[count.end() :]) for count in counters]
    numbers = [count[0] for count in compress(counters, counted) if count]
    # A number that never changes belongs to a name, as in "911 Operator".
    is_counted = len(numbers) >= _least(lines) and len(set(numbers)) > 1
    plain = []
    for line, stamp, count in zip(lines, stamped, counted, strict=True):
        if stamp and stamp.re is _LEADING_TIME:
            rest = stamp.string[stamp.end() :]
            line = rest if is_stamped or label_of(rest) else line
        elif stamp and is_stamped and could_be_name(stamp[1]):
            line = f"{stamp[1]}: {line[stamp.end() :]}".strip()
        elif is_stamped and line.isdigit():
            line = ""
        elif count and is_counted:
            line = count.string
        line, removed = _BRACKETED_TIME.subn("", line)
        plain.append(
            " ".join(line.split()).replace("****", "").lstrip("-–—:| ") if removed else line
        )
    return plain


def _without_emphasis(line: str) -> str:
    """Takes the marks off a label, and turns a line in italics into a direction."""
    marked = _EMPHASISED.match(line)
    if not marked:
        return line.replace("**", "")
    inner, rest = marked[2], line[marked.end() :]
    if not rest and marked[1] in ("*", "_", "''") and inner[0] not in "([" and inner[-1] != ":":
        return f"[{inner}]"
    is_direction = marked[1] == "*" and rest and not label_of(inner + rest)
    return line if is_direction else (inner + rest).replace("**", "")


def _with_directions(line: str) -> str:
    """Stars, braces and angles may hold a direction, but also a stressed or half-heard word."""

    def if_direction(marked: re.Match[str]) -> str:
        text = next(filter(None, marked.groups()))
        is_sighed = text.endswith("s") and " " not in text and is_sound(text)
        return f"[{text}]" if is_sighed or _ACTS.match(text) else marked[0]

    line = _UNDERSCORED.sub(r"\1", line) if "_" in line else line
    line = _STARRED.sub(if_direction, line) if "*" in line else line
    return _OTHER_BRACKETS.sub(if_direction, line) if "{" in line or "<" in line else line


def _relabelled(lines: list[str], forms: Sequence[re.Pattern[str]]) -> list[str]:
    """The lines with colons after their speakers, where the file names them in another way."""
    for index, line in enumerate(lines):
        if (label := _ENCLOSED_LABEL.match(line)) and could_be_name(label["name"]):
            lines[index] = f"{label['name']}: {line[label.end() :]}".strip()
    labelled = sum(label_of(line) is not None for line in lines)
    if 2 * labelled > sum(map(bool, lines)):
        return lines
    labels = max((_labels(lines, form) for form in forms), key=len)
    if len(labels) < max(_least(lines), labelled + 1):
        return lines
    for index, label in labels.items():
        name = label["name"].title() if label["name"].islower() else label["name"]
        lines[index] = f"{name}: {lines[index][label.end() :]}".strip()
    return lines


def _labels(lines: Sequence[str], form: re.Pattern[str]) -> dict[int, re.Match[str]]:
    """By line, the labels of one form. A name met once counts if it is set like the regulars."""
    found = {
        index: label
        for index, line in enumerate(lines)
        if (label := form.match(line)) and could_be_name(label["name"]) and not is_divider(line)
    }

    def gap(index: int) -> int | None:
        """How many lines below its label the speech begins."""
        if found[index].end() < len(lines[index]):
            return 0
        below = next((i for i in range(index + 1, min(index + 4, len(lines))) if lines[i]), None)
        return None if below is None or (form is _ALONE and below in found) else below - index

    gaps = {index: gap(index) for index in found}
    turns = Counter(found[index]["name"] for index in found if gaps[index] is not None)

    def is_name(name: str) -> bool:
        # "[BELL]" may well speak twice, where "[LAUGHS]" and "[DOOR BELL]" do not.
        could_speak = turns[name] > 1 and not re.search(r" |(?:s|ing|ly)$", name, re.IGNORECASE)
        is_noise = form is _FORMS[0] and is_sound(name) and not could_speak
        return is_role(name) or not (has_stop_word(name) or is_noise)

    names = set(filter(is_name, turns))
    regulars = {name for name in names if turns[name] > 1}
    usual = Counter(gaps[i] for i, label in found.items() if label["name"] in (regulars or names))
    if not regulars and (len(names) < 3 or usual.total() < len(list(filter(None, lines))) / 3):
        return {}
    return {
        index: label
        for index, label in found.items()
        if gaps[index] is not None
        and label["name"] in (names if gaps[index] == usual.most_common(1)[0][0] else regulars)
    }
