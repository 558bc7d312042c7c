"""A scene's lines as HTML. They are most of a report, and a template writes them far slower."""

from collections.abc import Sequence
from html import escape

from narrspark.report.evidence import Piece, marked_lines
from narrspark.text.times import clock
from narrspark.warehouse.rows import Row


def lines_html(lines: Sequence[Row], links: Sequence[Row]) -> str:
    """A paragraph a line, with its `anchor` as id, its time, its speaker and marked evidence."""
    paragraphs, last_turn = [], None
    for line, pieces in marked_lines(lines, links):
        classes, lead = escape(line["kind"]), ""
        if line["start_ms"] is not None:
            lead = f"<time>{'~' * bool(line['time_estimated'])}{clock(line['start_ms'])}</time>"
        turn = (line["speaker"], line["start_line"]) if line["kind"] == "dialogue" else None
        if turn and line["speaker"]:
            if turn == last_turn:
                classes += " goes-on"
            else:
                lead += f"<cite>{escape(line['speaker'])}</cite>"
        last_turn, text = turn, "".join(map(_piece_html, pieces))
        paragraphs.append(
            f'<p id="{line["anchor"]}" class="{classes}">{lead}<span>{text}</span></p>'
        )
    return "\n".join(paragraphs)


def _piece_html(piece: Piece) -> str:
    html = escape(piece.text, quote=False)
    if piece.sentences:
        html = f'<mark data-sentences="{" ".join(map(str, piece.sentences))}">{html}</mark>'
    return f"<i>{html}</i>" if piece.is_direction else html
