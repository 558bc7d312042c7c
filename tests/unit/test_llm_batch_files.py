import json

import pytest

from narrspark.errors import InputError
from narrspark.llm.answers import AnswerStore
from narrspark.llm.batch_files import Imported, import_answers, request_line
from narrspark.llm.links import link_requests
from narrspark.llm.protocol import BadAnswer
from narrspark.llm.settings import LlmSettings
from tests.fake_llm import example, output_line

SMALL = LlmSettings(context_tokens=1800)


def requests_for(llm):
    return link_requests([f"Wave {n} breaks. " * 60 for n in range(9)], ["The tide rises."], llm)


REQUESTS = requests_for(SMALL)
LINES = [request_line(request, SMALL) for request in REQUESTS]


def naming(scene):
    return json.dumps({"links": [{"sentence": 1, "sure": [scene], "maybe": []}]})


@pytest.fixture
def store(tmp_path):
    return AnswerStore(str(tmp_path / "answers"))


def test_each_model_keeps_its_own_answer_and_an_imported_one_counts_for_all(store):
    [request] = requests_for(LlmSettings())
    a, b, c = (LlmSettings(model=name) for name in ("org/a", "../b", "c"))
    store.put(request, naming(1), a)
    assert store.get(request, LlmSettings()) == naming(1)
    store.put(request, naming(2), b)
    assert [store.get(request, llm) for llm in (a, b, c)] == [naming(1), naming(2), None]
    store.put(request, naming(3), None)
    assert {store.get(request, llm) for llm in (a, c, LlmSettings())} == {naming(3)}


def test_only_whole_checked_answers_count(store, tmp_path):
    with pytest.raises(BadAnswer):
        store.put(REQUESTS[0], naming(99), SMALL)
    assert not list(tmp_path.iterdir())
    store.put(REQUESTS[0], naming(1), SMALL)
    [file] = tmp_path.rglob("*.json")
    file.write_bytes(b'{"links": \xff')
    assert store.get(REQUESTS[0], SMALL) is None


def test_a_request_line_has_the_batch_format():
    line = json.loads(request_line(REQUESTS[0], LlmSettings(model="reader")))
    assert len(line["custom_id"]) <= 64
    assert (line["method"], line["url"]) == ("POST", "/v1/chat/completions")
    assert line["body"]["model"] == "reader"
    assert line["body"]["messages"] == REQUESTS[0].messages
    assert line["body"]["response_format"]["json_schema"]["schema"] == REQUESTS[0].schema


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("gap", ["\n", "\r\n \r\n", "\r"])
def test_answers_come_back_in_any_order_and_for_any_context(store, encoding, gap):
    [whole] = requests_for(LlmSettings())
    lines = [*LINES[::-1], request_line(whole, LlmSettings())]
    data = "".join(map(output_line, lines)).replace("\n", gap).encode(encoding)
    keys = frozenset(request.key for request in (*REQUESTS, whole))
    assert import_answers(data, "out.jsonl", requests_for, store) == Imported(keys, {})
    for request in (*REQUESTS, whole):
        assert json.loads(store.get(request, SMALL)) == example(request.schema)


def test_each_line_that_is_not_stored_is_reported(store):
    def changed(**fields):
        return json.dumps(json.loads(output_line(LINES[1])) | fields) + "\n"

    failed = {"status_code": 400, "body": {"error": {"message": "too\nlong"}}}
    lines = {
        output_line(LINES[0], naming(99)): "breaks its schema",
        output_line(LINES[0], naming(1)): None,
        output_line(LINES[0], naming(2)): "line 2 already answers",
        "\n": None,
        changed(response=None, error={"code": "batch_expired", "message": "expired"}): "expired",
        changed(response=failed): "HTTP 400: too long",
        changed(response=None): "no body",
        changed(response={"body": {"choices": []}}): "not a chat completion",
        changed(custom_id="0" * 32 + "-1800"): "no request has this custom_id",
        changed(custom_id=7): "not one that narrspark exports",
        LINES[1]: "a request, not its answer",
        "[]\n": "not an object",
        output_line(LINES[2])[:80]: "not valid JSON",
    }
    imported = import_answers("".join(lines).encode(), "out.jsonl", requests_for, store)
    expected = {number: reason for number, reason in enumerate(lines.values(), 1) if reason}
    assert list(imported.problems) == list(expected)
    assert all(reason in imported.problems[number] for number, reason in expected.items())
    assert (imported.keys, store.get(REQUESTS[0], SMALL)) == ({REQUESTS[0].key}, naming(1))
    assert not any(store.get(request, SMALL) for request in REQUESTS[1:])


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"\n", "empty"), (LINES[0].encode(), "line 1 is a request"), (b"\x1f\x8b\x08", "JSON")],
    ids=["empty", "requests", "binary"],
)
def test_another_kind_of_file_is_refused(store, data, cause):
    with pytest.raises(InputError, match=f"out.jsonl: not a batch's output.*{cause}"):
        import_answers(data, "out.jsonl", requests_for, store)
