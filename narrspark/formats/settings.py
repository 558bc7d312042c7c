"""The settings that every reader of users' files shares."""

from pydantic import field_validator

from narrspark.formats.limits import Limits
from narrspark.settings import Settings


class ReadingSettings(Settings):
    """`encoding` is that of the files that are neither UTF-8 nor UTF-16. None means cp1252."""

    limits: Limits = Limits()
    encoding: str | None = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if not name:
            return None
        from chardet.registry import lookup_encoding

        if (known := lookup_encoding(name)) is None:
            raise ValueError("not a known text encoding, such as cp1251, gb18030 or shift_jis")
        return known
