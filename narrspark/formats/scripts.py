"""Any screenplay file to scenes."""

from narrspark.errors import InputError
from narrspark.formats.decoding import decode, split_lines
from narrspark.formats.limits import Limits
from narrspark.formats.lines import typed_lines
from narrspark.formats.plain_text import parse_lines
from narrspark.formats.scenes import build_script
from narrspark.records import Script


def read_script(data: bytes, path: str, limits: Limits) -> Script:
    elements = parse_lines(typed_lines(enumerate(split_lines(decode(data, path)), 1)))
    if not elements:
        raise InputError(path, "the script is empty")
    return build_script(elements)
