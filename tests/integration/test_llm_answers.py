"""Which answers are kept, with what, and which requests are exported for want of one."""

import hashlib
import json

import pytest

from narrspark.exports import requests as exports
from narrspark.llm.answers import AnswerStore
from narrspark.llm.batch_files import import_answers, request_line
from narrspark.llm.client import ask
from narrspark.llm.links import link_requests, read_links
from narrspark.llm.settings import LlmSettings
from narrspark.pipeline.asking import Answers
from tests.fake_llm import Reply, completion, fake_llm, output_line
from tests.warehouses import table

SMALL = LlmSettings(context_tokens=1800)
NAMED, EMPTY = (
    json.dumps({"links": [{"sentence": 1, "sure": sure, "maybe": []}]}) for sure in ([1], [])
)


def requests_for(llm):
    return link_requests([f"Wave {n} breaks. " * 99 for n in range(9)], ["The tide rises."], llm)


[WHOLE], PARTS = requests_for(LlmSettings()), requests_for(SMALL)


@pytest.fixture
def answers(tmp_path):
    return Answers(str(tmp_path))


def live(reply, store):
    """The reason why `reply` was refused, if it was."""
    with fake_llm(lambda body: Reply(body=reply)) as server:
        asked = ask([WHOLE], LlmSettings(base_url=server.base_url), store)
    assert len(server.requests) == 1
    return asked.failures.get(WHOLE.key)


def imported(reply, store):
    line = json.loads(output_line(request_line(WHOLE, LlmSettings())))
    line["response"]["body"] = reply
    return import_answers(json.dumps(line).encode(), "a", requests_for, store).problems.get(1)


@pytest.mark.parametrize("deliver", [live, imported])
@pytest.mark.parametrize(
    ("answer", "tokens", "cause"),
    [
        (NAMED, 2050, "cut the prompt: it read 2,050 tokens"),
        (NAMED, 3000, "OLLAMA_CONTEXT_LENGTH"),
        (NAMED, 4096, "cut the prompt"),  # more than its words, but a whole context
        (EMPTY, 5000, "names nothing"),
    ],
)
def test_an_answer_to_a_cut_prompt_or_of_nothing_is_refused(
    deliver, answer, tokens, cause, answers, tmp_path
):
    assert cause in deliver(completion(answer, prompt_tokens=tokens), answers.store)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("deliver", [live, imported])
def test_an_answer_is_stored_with_its_model_and_usage(deliver, answers, tmp_path):
    assert deliver(completion(NAMED, prompt_tokens=5000), answers.store) is None
    assert answers.store.get(WHOLE, LlmSettings()) == NAMED
    [usage] = tmp_path.rglob("*.usage")
    assert json.loads(usage.read_text()) == {
        "model": "fake",
        "prompt_tokens": 5000,
        "answer_tokens": 10,
    }


def test_a_part_may_be_empty_but_not_all_of_them(answers):
    for part in PARTS:
        answers.store.put(part, EMPTY, None)
    _, found, status = answers.to(lambda: PARTS, SMALL)
    assert (found, status.startswith("failed: the answer names nothing")) == ({}, True)
    assert read_links(PARTS, {part.key: EMPTY for part in PARTS}) is None
    for part in PARTS:  # A model's answers then count, though imported ones would come first.
        answers.store.put(part, NAMED if part is PARTS[0] else EMPTY, SMALL)
    _, found, status = answers.to(lambda: PARTS, SMALL)
    assert (status, read_links(PARTS, found).sure) == ("answered", {(0, 0)})


@pytest.mark.parametrize(("answer", "used"), [(NAMED, NAMED), (EMPTY, None)])
def test_an_answer_that_an_earlier_release_stored_is_used_unless_empty(answer, used, tmp_path):
    file = (
        tmp_path
        / "53a910676ee303613dd6ab8261a821c7"
        / f"{hashlib.sha256(b'm').hexdigest()[:16]}.json"
    )
    file.parent.mkdir()
    file.write_text(answer)
    assert AnswerStore(str(tmp_path)).get(WHOLE, LlmSettings(model="m")) == used


def test_a_retried_batch_holds_only_what_failed(cli, films, tmp_path):
    warehouse, out, replies = tmp_path / "wh", tmp_path / "requests.jsonl", tmp_path / "out.jsonl"
    cli("align", films, "--out", warehouse, "--preset", "fast", "--format", "parquet")
    assert "input and" in cli("export", warehouse, "requests", "--out", out)[1]
    first, *others = out.read_text().splitlines()
    replies.write_text("".join(map(output_line, others)))
    assert "input and 20 output tokens" in cli("import", warehouse, "answers", replies)[1]
    assert [row["llm_status"] for row in table(warehouse, "movies")].count("answered") == 2
    cli("export", warehouse, "requests", "--out", out)
    assert out.read_text().splitlines() == [first]
    cli("export", warehouse, "requests", "--out", out, "--again")
    assert len(out.read_text().splitlines()) == 3


@pytest.mark.parametrize("limit", ["MOST_REQUESTS", "MOST_BYTES"])
def test_a_batch_is_split_at_the_limits_and_leaves_no_old_part(limit, tmp_path, monkeypatch):
    def export(requests):
        subjects = [exports.Subject("sea", lambda: requests)]
        return exports.write_batch(subjects, tmp_path / "r.jsonl", SMALL, None).files

    lines = [request_line(part, SMALL) for part in PARTS]
    monkeypatch.setattr(exports, limit, 2 if limit == "MOST_REQUESTS" else 2 * max(map(len, lines)))
    files = export(PARTS)
    held = [file.read_text().splitlines(keepends=True) for file in files]
    assert held == [lines[start : start + 2] for start in range(0, len(lines), 2)]
    files[2].write_text("The user's own notes.")
    export(PARTS[:1])
    assert [file.exists() for file in files[:3]] == [True, False, True]
