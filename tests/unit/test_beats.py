import json
from dataclasses import replace

import pytest

from narrspark.llm.requests import ContextTooSmall
from narrspark.llm.settings import LlmSettings
from narrspark.recap.beats.choosing import recap_question
from narrspark.recap.beats.storylines import Storylines
from narrspark.recap.beats.writing import MAX_CLIP_WORDS, writing_parts, written_beats
from narrspark.recap.budget import Budget
from narrspark.recap.learned.lines import Lines
from narrspark.records import Sentence
from narrspark.stages.beats import found_beats
from tests.series_files import episode_of

TALK = [f"Farmer{n} planted crop{n} beside barn{n} this morning." for n in range(300)]


def beat(text, said=None, weight=1.0):
    return Lines(episode_of(0, said or text)).beat(0, 0, text, "careful", weight)


def storylines_of(*episodes):
    storylines = Storylines()
    for position, beats in enumerate(episodes):
        storylines.add(f"S01E{position + 1:02}", position, beats)
    return storylines


def answer(*clips):
    entries = [{"beat": number, "storyline": storyline} for number, storyline in clips]
    return json.dumps({"storylines": [], "clips": entries})


def test_a_summarys_sentence_becomes_the_clip_that_says_it():
    scenes = [
        ["[Cut to the mill]", *TALK[:9], "I forged the miller's will, Greta.", *TALK[9:18]],
        ["[Cut to the dam]", *TALK[18:27], "The sluice gate is cracked and the dam will burst."],
    ]
    episode = episode_of(0, *scenes[0], *scenes[1])
    told = ("Otto admits that he forged the miller's will.", "The dam's sluice gate cracks.")
    beats = found_beats(Lines(replace(episode, summary=tuple(Sentence(1, text) for text in told))))
    assert [(beat.text, beat.source) for beat in beats] == [(text, "summary") for text in told]
    assert ["forged" in beats[0].quotation, "sluice" in beats[1].quotation] == [True, True]
    passages = found_beats(Lines(episode))
    assert {(beat.text, beat.source) for beat in passages} == {(None, "default")}
    lines = [moment.line for beat in passages for moment in beat.moments]
    assert lines == sorted(set(lines))


def test_a_small_context_reads_an_episode_in_parts_that_leave_nothing_out():
    lines = Lines(episode_of(0, "[A cart arrives]", *TALK))
    parts = writing_parts(lines, LlmSettings(context_tokens=2500))
    assert len(parts) > 1 == len(writing_parts(lines, LlmSettings()))
    assert all(part.request.tokens <= 2500 for part in parts)
    assert [sum(text in part.request.user for part in parts) for text in TALK] == [1] * len(TALK)
    with pytest.raises(ContextTooSmall):
        writing_parts(lines, LlmSettings(context_tokens=500))


@pytest.mark.parametrize(("first", "last"), [(50, 50), (1, 300), (90, 20)])
def test_a_written_clip_holds_its_key_line_and_is_short(first, last):
    lines = Lines(episode_of(0, *TALK))
    (part,) = writing_parts(lines, LlmSettings())
    entry = {"text": "It\nrains.", "key": 50, "first": first, "last": last, "weight": 3}
    (one,) = written_beats(lines, [part], {part.request.key: json.dumps({"beats": [entry] * 2})})
    assert (one.text, one.weight, TALK[49] in one.quotation) == ("It rains.", 1, True)
    assert len(one.quotation.split()) <= MAX_CLIP_WORDS


@pytest.mark.parametrize("context", [1500, 8000, 100_000])
def test_after_200_episodes_any_context_is_offered_the_beat_that_returns(context):
    secret = beat("Greta buries the necklace under the chapel.")
    episodes = [[beat(f"{text} Again{n}.") for text in TALK[:30]] for n in range(200)]
    episodes[2][7] = secret
    coming = [beat("Otto digs up the necklace in the chapel.")]
    question = recap_question(storylines_of(*episodes), coming, LlmSettings(context_tokens=context))
    assert question.request.tokens <= context
    assert secret in [told.beat for told in question.offered]
    assert "[198 episodes ago]" in question.request.user
    assert "Otto digs" in question.request.user


def test_the_most_needed_clips_that_fit_play_by_storyline_and_end_on_the_latest():
    texts = [*TALK[:5], " ".join(TALK[5:20])]
    question = recap_question(storylines_of(*([beat(t)] for t in texts)), [], LlmSettings())
    ranked = answer((6, 1), (5, 1), (2, 2), (5, 1), (1, 1), (4, 2), (3, 1))
    selection = question.choice(ranked, Budget(clips=4, words=60), shortlist=())
    assert [clip.position for clip in selection.chosen] == [4, 1, 0, 3]
    assert [clip.position for clip in selection.playing] == [1, 3, 0, 4]
