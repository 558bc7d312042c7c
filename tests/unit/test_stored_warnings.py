"""Stored warnings get their codes back, whatever they say."""

from narrspark.warehouse.episode_texts import Outline
from narrspark.warehouse.stories import warnings_of


def test_three_warnings_of_one_wording_keep_their_own_codes():
    head = {
        "movie_id": "harbour",
        "warnings": ["odd"] * 3,
        "reader_warnings": ["odd"] * 2,
        "left_out": ["odd"],
    }
    found = [(warning.code, warning.subject) for warning in warnings_of(head)]
    assert found == [(code, "harbour") for code in ("reading", "left_out", "doubtful_links")]


def test_an_unused_file_is_no_doubt():
    outline = Outline("", True, False, ("summary: empty", "no times"), {"summary": "empty"})
    assert outline.doubts == ("no times",)
