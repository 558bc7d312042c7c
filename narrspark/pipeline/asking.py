"""The language model's stage. Workers build the requests, and the driver alone sends them.

So the limit on requests in flight holds for a whole cluster, and the key never reaches Spark.
"""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from pydantic import TypeAdapter

from narrspark.encoders.devices import Device
from narrspark.errors import InputError, as_input_fault
from narrspark.llm.answers import AnswerStore, are_all_empty
from narrspark.llm.protocol import EMPTY_ANSWER
from narrspark.llm.requests import ContextTooSmall, Request, TokenEstimate, describe_tokens
from narrspark.llm.settings import LlmSettings
from narrspark.locations import read_file, write_file
from narrspark.pipeline.job import Job
from narrspark.warehouse.manifest import OWN_FOLDER

Questions = Callable[[], Sequence[Request]]
"""Builds the requests of a film, an episode or a series, in a worker."""

ANSWERED = "answered"
_NOT_ASKED = "not asked: llm.base_url names no endpoint, and no answer was imported"
_REQUEST = TypeAdapter(Request)


@dataclass(frozen=True)
class Answers:
    """A warehouse's stored answers. `failures` says, by request, why this run got none, and
    `refused` has those of them that the request itself caused."""

    warehouse: str
    failures: dict[str, str] = field(default_factory=dict)
    refused: frozenset[str] = frozenset()

    @property
    def store(self) -> AnswerStore:
        return AnswerStore(f"{self.warehouse}/{OWN_FOLDER}/answers")

    def to(
        self, questions: Questions, llm: LlmSettings
    ) -> tuple[Sequence[Request], dict[str, str], str | None]:
        """The requests, those of their answers that exist by key, and the `llm_status`."""
        try:
            requests = questions()
        except ContextTooSmall as error:
            return [], {}, f"failed: {error}"
        found = self.store.get_all(requests, llm)
        if not found and self._are_all_empty(requests, llm):
            return requests, found, f"failed: {EMPTY_ANSWER}"
        for request in requests:
            if request.key not in found:
                cause = self.failures.get(request.key)
                return requests, found, f"failed: {cause}" if cause else _NOT_ASKED
        return requests, found, ANSWERED if requests else None

    def _are_all_empty(self, requests: Sequence[Request], llm: LlmSettings) -> bool:
        stored = {r.key: answer for r in requests if (answer := self.store.get(r, llm))}
        return are_all_empty(requests, stored)


def ask_ahead(job: Job, questions: Sequence[Questions], llm: LlmSettings) -> Answers:
    """Have the endpoint answer all that the warehouse has no answer to."""
    answers, staging = Answers(job.writer.location), job.writer.staging
    if not llm.base_url:
        return answers
    parts = job.map(partial(unanswered, answers, llm, staging), questions, "write requests")
    tokens = {key: count for part in parts for key, count in part.items()}
    if not tokens:
        return answers
    from narrspark.llm.client import ask

    print(f"Asking: {describe(tokens)}", file=sys.stderr, flush=True)
    asked = ask(_staged(staging, list(tokens)), llm, answers.store, again=True)
    job.counts.update(prompt_tokens=asked.prompt_tokens, answer_tokens=asked.answer_tokens)
    return Answers(answers.warehouse, dict(asked.failures), frozenset(asked.refused))


def unanswered(
    answers: Answers,
    llm: LlmSettings,
    staging: str | None,
    questions: Sequence[Questions],
    _: Device,
) -> dict[str, TokenEstimate]:
    """The tokens of each request with no stored answer, by key. The requests go to `staging`."""
    tokens = {}
    for build in questions:
        with suppress(InputError):  # the stage that follows rejects it
            requests, found, _status = as_input_fault(partial(answers.to, build, llm), "")
            for request in (r for r in requests if r.key not in found):
                tokens[request.key] = request.estimate
                if staging:
                    write_file(f"{staging}/{request.key}.json", _REQUEST.dump_json(request))
    return tokens


def describe(tokens: Mapping[str, TokenEstimate]) -> str:
    return f"{len(tokens):,} requests, of {describe_tokens(tokens.values())}"


def tokens_counted(counts: Mapping[str, int]) -> str | None:
    """A sentence on what a run's counts say that it cost, if anything."""
    prompts, answers = counts.get("prompt_tokens", 0), counts.get("answer_tokens", 0)
    if not prompts + answers:
        return None
    return f"The language model counted {prompts:,} input and {answers:,} output tokens."


def _staged(staging: str, keys: Sequence[str]) -> Iterator[Request]:
    for key in keys:
        yield _REQUEST.validate_json(read_file(f"{staging}/{key}.json") or b"")
