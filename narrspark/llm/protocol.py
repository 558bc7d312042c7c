"""The bodies of a chat completion, which an endpoint and a batch file share."""

import json
from typing import Any

from narrspark.llm.requests import Request, without_breaks
from narrspark.llm.settings import LlmSettings

_LONGEST_REASON = 300


class BadAnswer(ValueError):
    """A reply holds no answer that follows its request's schema."""


def request_body(request: Request, llm: LlmSettings, *, with_schema: bool = True) -> dict[str, Any]:
    """It sets no temperature and no length, since reasoning models refuse the one and count
    their thoughts against the other. vLLM and llama.cpp read an empty model as the loaded one.
    """
    body: dict[str, Any] = {"model": llm.model or "", "messages": request.messages}
    if with_schema:
        schema = {"name": "answer", "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def read_reply(request: Request, reply: Any) -> str:
    """The checked answer in a chat completion. Raises BadAnswer."""
    match reply:
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
            raise BadAnswer(f"the model refused: {refusal}")
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            pass
        case {"error": error} if error:
            raise BadAnswer(f"the server reported an error: {error_text(error)}")
        case _:
            raise BadAnswer("the reply is not a chat completion")
    try:
        return check_answer(request, str(message.get("content")))
    except BadAnswer:
        if choice.get("finish_reason") == "length":
            raise BadAnswer(
                "the answer was cut short; raise the server's limit on output, "
                "or lower llm.context_tokens"
            ) from None
        if choice.get("finish_reason") == "content_filter":
            raise BadAnswer("the server's content filter stopped the answer") from None
        raise


def check_answer(request: Request, text: str) -> str:
    """The JSON object in `text`, without any thoughts, code fence or words around it."""
    from jsonschema import Draft202012Validator

    text = without_breaks(text.rpartition("</think>")[2])
    try:
        answer = json.loads(text[text.index("{") : text.rindex("}") + 1])
    except (ValueError, RecursionError):
        raise BadAnswer("the answer is not a JSON object") from None
    if error := next(Draft202012Validator(request.schema).iter_errors(answer), None):
        # The end of the message is the rule; its start may quote the whole answer.
        rule = error.message.replace(repr(error.instance), "the value", 1)
        raise BadAnswer(f"the answer breaks its schema at {error.json_path}: {rule}")
    return json.dumps(answer)


def error_text(error: Any) -> str:
    """Servers nest their message in several ways."""
    match error:
        case {"message": inner} | {"error": inner} | {"detail": inner} if inner:
            return error_text(inner)
    return str(error)


def brief(reason: str) -> str:
    """A server's words, made fit for a terminal or a table."""
    reason = without_breaks(reason)
    return reason if len(reason) <= _LONGEST_REASON else reason[:_LONGEST_REASON] + "..."
