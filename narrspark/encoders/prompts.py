"""The words that some encoders were trained to find before each query and each document."""

import re
from pathlib import Path
from typing import NamedTuple

from narrspark.encoders.model_files import read_json


class Prompts(NamedTuple):
    """`neutral` is for texts that are compared with their own kind."""

    query: str = ""
    document: str = ""
    neutral: str = ""

    def put_before(self, text: str, is_query: bool | None) -> str:
        if is_query is None:
            return self.neutral + text
        return (self.query if is_query else self.document) + text


# Families that give their prompts only in their model cards.
_BY_NAME = {
    r"(?<![a-z0-9])e5-(small|base|large)(?!.*instruct)": Prompts("query: ", "passage: ", "query: "),
    r"bge-(small|base|large)-en": Prompts(
        "Represent this sentence for searching relevant passages: "
    ),
    r"nomic-embed-text": Prompts("search_query: ", "search_document: ", "clustering: "),
}


def read_prompts(name: str, folder: Path) -> Prompts:
    """Those that the model declares, under sentence-transformers' keys, or else its family's."""
    config = read_json(folder / "config_sentence_transformers.json")
    declared = {key: text for key, text in (config.get("prompts") or {}).items() if text}
    if declared:
        neutral = declared.get(config.get("default_prompt_name"), "")
        documents = (declared[key] for key in ("document", "passage", "corpus") if key in declared)
        return Prompts(declared.get("query", neutral), next(documents, neutral), neutral)
    # A snapshot's folder is named by its commit, two levels below the model's name.
    own = folder.parts[-3] if folder.parent.name == "snapshots" else Path(name).name
    names = f"{own}\n{read_json(folder / 'config.json').get('_name_or_path')}".lower()
    known = (prompts for family, prompts in _BY_NAME.items() if re.search(family, names))
    return next(known, Prompts())
