"""What a run's summary says of a film or an episode, whether it was aligned now or before."""

from collections.abc import Collection
from dataclasses import replace

from narrspark.pipeline.asking import ANSWERED
from narrspark.pipeline.outcome import Outcome
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import warnings_of
from narrspark.warehouse.tables import FILM, name_in, owner_of, tables_of

UNUSED = "unused: the text or the settings changed after the language model answered"


def note_head(head: Row, outcome: Outcome) -> None:
    """The aligner's warnings say that the links are in doubt; the reader's are only notes."""
    name = name_in(owner_of(head))
    # Nearly every file has something to drop, such as page numbers, so a run does not list that.
    warnings = [warning for warning in warnings_of(head) if warning.code != "left_out"]
    if tables_of(head) is FILM:  # an episode's were given when it was read
        outcome.notices += (replace(w, level="note") for w in warnings if w.code == "reading")
    if not head["sentence_count"]:
        outcome.counts["without_summary"] += 1
        outcome.note("no_summary", name, "it has no summary, so it is stored without links")
    elif warnings:
        outcome.counts["with_warnings"] += 1
        outcome.notices += (warning for warning in warnings if warning.code == "doubtful_links")
    note_answer(name, head["llm_status"], outcome)


def note_answer(name: str, status: str | None, outcome: Outcome) -> None:
    if status not in (None, ANSWERED, UNUSED):
        outcome.counts["unanswered"] += 1
        outcome.warn("unanswered", name, f"it did without the language model ({status})")


def unused_answers(stored: Row | None, outcome: Outcome, *, careful: bool) -> str | None:
    """The `llm_status` of a story that is about to be aligned again, unless it is asked about."""
    if careful or not stored or stored["llm_status"] not in (ANSWERED, UNUSED):
        return None
    if stored["llm_status"] == ANSWERED:
        outcome.warn(
            "unused_answers",
            name_in(owner_of(stored)),
            "it no longer uses its language model's answers. They stay stored, for "
            "--set careful=true; a text that changed must be asked about again",
        )
    return UNUSED


def note_unchanged(heads: Collection[Row], outcome: Outcome) -> None:
    outcome.counts["unchanged"] += len(heads)
    for head in heads:
        note_head(head, outcome)
