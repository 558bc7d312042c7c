"""Requests and answers in the JSON Lines batch format that OpenAI and vLLM share.

A `custom_id` is the request's key and the `llm.context_tokens` under which it was made, which is
all that an importer needs to make the same request again and check the answer against it.
"""

import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from narrspark.errors import InputError
from narrspark.llm.answers import AnswerStore
from narrspark.llm.protocol import (
    BadAnswer,
    Usage,
    brief,
    error_text,
    read_reply,
    read_usage,
    request_body,
)
from narrspark.llm.requests import Request
from narrspark.llm.settings import LlmSettings

_CUSTOM_ID = re.compile(r"([0-9a-f]{32})-([1-9][0-9]{0,17})")
_REQUEST_START = re.compile(f'{{"custom_id": "{_CUSTOM_ID.pattern}", "method": "POST"')
_REQUEST_START_LENGTH = 100


@dataclass(frozen=True)
class Imported:
    """The `keys` of the requests answered, and why each other line, from 1, was not stored.

    The tokens are those that the server counted for all lines, stored or not.
    """

    keys: frozenset[str]
    problems: dict[int, str]
    prompt_tokens: int = field(default=0, compare=False)
    answer_tokens: int = field(default=0, compare=False)


class _BatchLine(NamedTuple):
    number: int
    fields: dict[str, Any]

    @property
    def usage(self) -> Usage:
        response = self.fields.get("response")
        return read_usage(response.get("body") if isinstance(response, dict) else None)


def request_line(request: Request, llm: LlmSettings) -> str:
    """A line of a batch's input, with its line break. It is ASCII."""
    line = {
        "custom_id": f"{request.key}-{llm.context_tokens}",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": request_body(request, llm),
    }
    return json.dumps(line) + "\n"


def is_request_file(path: Path) -> bool:
    """Does it start with a line from `request_line`?"""
    if not path.is_file():
        return False
    with path.open(encoding="ascii", errors="replace") as file:
        return _REQUEST_START.match(file.read(_REQUEST_START_LENGTH)) is not None


def import_answers(
    data: bytes,
    path: str,
    requests_for: Callable[[LlmSettings], Iterable[Request]],
    store: AnswerStore,
) -> Imported:
    """Store the first good answer to each request in a batch's output.

    `requests_for` makes every request that could have been exported under some settings.
    Raises InputError if the file is not a batch's output at all.
    """
    lines, problems = _read_lines(data, path)
    by_key: dict[str, list[_BatchLine]] = defaultdict(list)
    contexts = set()
    for line in lines:
        if custom_id := _CUSTOM_ID.fullmatch(str(line.fields["custom_id"])):
            by_key[custom_id[1]].append(line)
            contexts.add(int(custom_id[2]))
        else:
            problems[line.number] = "this custom_id is not one that narrspark exports"
    keys = set()
    for context_tokens in sorted(contexts):
        for request in requests_for(LlmSettings(context_tokens=context_tokens)):
            if _store_first(request, by_key.pop(request.key, []), store, problems):
                keys.add(request.key)
    for line in (line for unknown in by_key.values() for line in unknown):
        problems[line.number] = (
            "no request has this custom_id: it is from another warehouse, "
            "or its texts have changed since the export"
        )
    return Imported(
        frozenset(keys),
        dict(sorted(problems.items())),
        sum(line.usage.prompt_tokens or 0 for line in lines),
        sum(line.usage.answer_tokens or 0 for line in lines),
    )


def _read_lines(data: bytes, path: str) -> tuple[list[_BatchLine], dict[int, str]]:
    lines, problems = [], {}
    text = data.decode(json.detect_encoding(data), errors="replace")
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        # Files joined end to end have a byte order mark at the start of each.
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            problems[number] = "not valid JSON"
            continue
        match fields:
            case {"custom_id": _, "response": _} | {"custom_id": _, "error": _}:
                lines.append(_BatchLine(number, fields))
            case {"custom_id": _, "body": _}:
                problems[number] = "a request, not its answer"
            case _:
                problems[number] = "not an object with a custom_id and a response"
    if not lines:
        cause = next((f"line {n} is {problem}" for n, problem in problems.items()), "it is empty")
        raise InputError(path, f"not a batch's output, with a JSON object on each line: {cause}")
    return lines, problems


def _store_first(
    request: Request, lines: list[_BatchLine], store: AnswerStore, problems: dict[int, str]
) -> bool:
    first = None
    for line in lines:
        try:
            answer = read_reply(request, _reply(line.fields))
        except BadAnswer as error:
            problems[line.number] = brief(str(error))
            continue
        if first:
            problems[line.number] = f"line {first} already answers this request"
        else:
            store.put(request, answer, None, line.usage)
            first = line.number
    return first is not None


def _reply(fields: dict[str, Any]) -> Any:
    match fields:
        case {"error": error} if error:
            raise BadAnswer(f"the request failed: {error_text(error)}")
        case {"response": {"status_code": int(status)} as response} if status != 200:
            raise BadAnswer(f"HTTP {status}: {error_text(response.get('body') or '')}")
        case {"response": {"body": body}}:
            return body
    raise BadAnswer("the response has no body")
