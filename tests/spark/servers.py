"""Servers on loopback that a test starts, and ends by their process ids."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)
    return found


@contextmanager
def running(command, log, **options):
    with log.open("wb") as output:
        process = psutil.Popen(
            [str(part) for part in command], stdout=output, stderr=subprocess.STDOUT, **options
        )
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()
