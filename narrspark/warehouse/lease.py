"""One writer at a time, on any file system that lists what was just written.

A writer announces itself in a file and then looks for others. Of two that start together at
least one sees the other, so both may be refused, but never both admitted.
"""

import json
import os
import socket
import threading
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
from pyarrow.fs import FileInfo

from narrspark.errors import NarrsparkError
from narrspark.locations import list_folder, locate, read_file, write_file
from narrspark.warehouse.manifest import OWN_FOLDER

RENEW_SECONDS = 15
EXPIRY_SECONDS = 120


class Lease:
    def __init__(self, warehouse: str) -> None:
        self._warehouse = warehouse
        self._folder = f"{warehouse}/{OWN_FOLDER}/writers"
        self._name = f"{uuid.uuid4().hex}.json"
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)

    def __enter__(self) -> "Lease":
        self._announce()
        try:
            leases = [e for e in list_folder(self._folder) if e.base_name.endswith(".json")]
            # The newest is as good as the store's own clock, which this machine's may not match.
            now_ns = max((entry.mtime_ns for entry in leases), default=0)
            for entry in leases:
                if entry.base_name != self._name:
                    self._displace(entry, (now_ns - entry.mtime_ns) / 1e9)
        except BaseException:
            self._delete(self._name)
            raise
        self._renewer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._renewer.join()
        with suppress(OSError):  # a lease that stays behind counts as stale
            self._delete(self._name)

    def check(self) -> None:
        """Raise if another writer took this one for dead."""
        if read_file(f"{self._folder}/{self._name}") is None:
            raise NarrsparkError(
                f"another job took over {self._warehouse} while this one was stalled; "
                "run this one again when that job has ended"
            )

    def _announce(self) -> None:
        holder = {
            "host": socket.gethostname(),
            "namespace": _process_namespace(),
            "pid": os.getpid(),
            "started": psutil.Process().create_time(),
        }
        write_file(f"{self._folder}/{self._name}", json.dumps(holder).encode())

    def _renew(self) -> None:
        while not self._released.wait(RENEW_SECONDS):
            # A missed renewal is safe, since every commit checks the lease.
            with suppress(OSError, NarrsparkError):
                self.check()
                self._announce()

    def _displace(self, entry: FileInfo, age_seconds: float) -> None:
        content = read_file(f"{self._folder}/{entry.base_name}")
        if content is None:
            return
        holder = json.loads(content)
        if (holder["host"], holder["namespace"]) == (socket.gethostname(), _process_namespace()):
            alive = _is_running(holder["pid"], holder["started"])
            advice = "wait for it to end"
        else:
            alive = age_seconds < EXPIRY_SECONDS
            advice = f"wait for it to end, or {EXPIRY_SECONDS} seconds if it was killed"
        if alive:
            raise NarrsparkError(
                f"another job is writing to {self._warehouse} "
                f"(process {holder['pid']} on {holder['host']}); {advice}"
            )
        self._delete(entry.base_name)

    def _delete(self, name: str) -> None:
        filesystem, path = locate(f"{self._folder}/{name}")
        with suppress(FileNotFoundError):
            filesystem.delete_file(path)


def _process_namespace() -> int:
    """Containers may share a host name and yet number their processes apart."""
    link = Path("/proc/self/ns/pid")
    return link.stat().st_ino if link.exists() else 0


def _is_running(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        # Start times shift a little when the clock is set; a reused id is far off.
        same = abs(process.create_time() - started) < 5
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
