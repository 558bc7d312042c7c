"""Answers kept by their request's key, so that none is paid for twice."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass

from pyarrow import fs

from narrspark.llm.protocol import BadAnswer, check_answer
from narrspark.llm.requests import Request
from narrspark.llm.settings import LlmSettings
from narrspark.locations import locate, write_file

_IMPORTED = "imported.json"


@dataclass(frozen=True)
class AnswerStore:
    """A folder or URI with a subfolder for each request, and in it a file for each model."""

    folder: str

    def get(self, request: Request, llm: LlmSettings) -> str | None:
        """An imported answer, or else that of `llm.model`: with none named, the newest.

        A damaged file counts as no answer.
        """
        filesystem, folder = locate(f"{self.folder}/{request.key}")
        files = filesystem.get_file_info(fs.FileSelector(folder, allow_not_found=True))
        wanted = (_IMPORTED, _file_name(llm)) if llm.model else ".json"
        files = [file for file in files if file.base_name.endswith(wanted)]
        files.sort(key=lambda file: (file.base_name == _IMPORTED, file.mtime_ns), reverse=True)
        for file in files:
            with filesystem.open_input_stream(file.path) as stream, suppress(BadAnswer):
                return check_answer(request, stream.read().decode(errors="replace"))
        return None

    def put(self, request: Request, answer: str, llm: LlmSettings | None) -> None:
        """Without `llm` it is an imported answer. Raises BadAnswer unless it fits the schema."""
        content = check_answer(request, answer).encode()
        write_file(f"{self.folder}/{request.key}/{_file_name(llm) if llm else _IMPORTED}", content)


def _file_name(llm: LlmSettings) -> str:
    return hashlib.sha256((llm.model or "").encode()).hexdigest()[:16] + ".json"
