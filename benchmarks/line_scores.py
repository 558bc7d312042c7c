"""Line-level F1 of a parsed script against lines labelled by kind."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from narrspark.records import Script

KINDS = ("heading", "action", "dialogue")

LineLabels = Mapping[str, Sequence[int]]
"""The 1-based lines of each kind. Other lines are not scored."""


def line_kinds(script: Script) -> dict[int, str]:
    return {
        line: element.kind
        for scene in script.scenes
        for element in scene.elements
        for line in range(element.start_line, element.end_line + 1)
    }


def line_f1(scripts: Iterable[tuple[Script, LineLabels]]) -> dict[str, float]:
    """F1 for each kind, pooled over the labelled lines of all scripts."""
    labelled: Counter[str] = Counter()
    found: Counter[str | None] = Counter()
    agreed: Counter[str] = Counter()
    for script, labels in scripts:
        kinds = line_kinds(script)
        for kind, lines in labels.items():
            answers = [kinds.get(line) for line in lines]
            labelled[kind] += len(lines)
            found.update(answers)
            agreed[kind] += answers.count(kind)
    return {kind: 2 * agreed[kind] / max(labelled[kind] + found[kind], 1) for kind in KINDS}
