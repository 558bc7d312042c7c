"""Bounds on what one input may cost. Each lies well above any real script."""

from pydantic import Field

from narrspark.settings import Settings

MIB = 2**20


class Limits(Settings):
    max_file_mb: int = Field(64, gt=0, description="size of a script, summary or archive member")
    max_unpacked_mb: int = Field(512, gt=0, description="size of one film's archive, unpacked")
    max_characters: int = Field(10_000_000, gt=0, description="length of a script's text")
    max_lines: int = Field(500_000, gt=0, description="lines of text in a script")
    max_nesting: int = Field(100, gt=0, description="depth of XML elements")
    max_pairs: int = Field(2_000_000, gt=0, description="a film's scenes times its sentences")
    max_pdf_seconds: float = Field(20, gt=0, description="time to take the text out of a PDF")
    max_pdf_memory_mb: int = Field(1024, gt=0, description="memory to take the text out of a PDF")
