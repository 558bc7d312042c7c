"""Is there a Java that Spark runs on? `make` asks before it installs anything, so this module
uses the standard library only."""

import os
import re
import subprocess
import sys

from narrspark.errors import NarrsparkError

SUPPORTED = (17, 21)
_REMEDY = (
    "install Java 17 (`sudo apt install openjdk-17-jre-headless`, or `brew install openjdk@17`) "
    "and point JAVA_HOME at it"
)


def require_java() -> int:
    """The major version of the Java that Spark would start."""
    home = os.environ.get("JAVA_HOME")
    program = os.path.join(home, "bin", "java") if home else "java"
    try:
        banner = subprocess.run([program, "-version"], capture_output=True, text=True).stderr
    except OSError:
        banner = ""
    found = re.search(r'version "(?:1\.)?(\d+)', banner)
    if found is None:
        where = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise NarrsparkError(f"Spark needs Java, and there is none {where}: {_REMEDY}")
    if int(found[1]) not in SUPPORTED:
        raise NarrsparkError(f"Spark needs Java 17 or 21, but this is Java {found[1]}: {_REMEDY}")
    return int(found[1])


if __name__ == "__main__":
    try:
        require_java()
    except NarrsparkError as error:
        sys.exit(f"narrspark: {error}")
