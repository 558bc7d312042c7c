"""A PDF's text layer. PDFium runs in a child process, where a crash or a hang harms nothing."""

import os
import subprocess
import sys

from narrspark.errors import InputError
from narrspark.formats.limits import MIB, Limits
from narrspark.formats.screenplay.pdf import REFUSED


def pdf_text(data: bytes, path: str, limits: Limits) -> str:
    """The pages as typed text: spaces for margins, blank lines for gaps, a form feed a page."""
    bounds = limits.max_pdf_memory_mb * MIB, limits.max_pdf_seconds, limits.max_characters
    command = [
        sys.executable,
        "-P",
        "-m",
        "narrspark.formats.screenplay.pdf.layout",
        *map(str, bounds),
    ]
    # Spark may have put this package on the worker's path at run time.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    try:
        child = subprocess.run(
            command,
            input=data,
            capture_output=True,
            timeout=limits.max_pdf_seconds,
            env=environment,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise limits.exceeded("max_pdf_seconds", path, "the PDF takes too long to read") from error
    output = child.stdout.decode("utf-8", "replace")
    if child.returncode == REFUSED:
        raise InputError(path, output)
    if child.returncode:
        detail = child.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
        problem = f"the PDF reader crashed or ran out of memory: {detail or child.returncode}"
        raise limits.exceeded("max_pdf_memory_mb", path, problem)
    return output
