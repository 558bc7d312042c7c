"""The local engine: the standard library's process pool."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.context import BaseContext
from types import ModuleType

from narrspark.encoders.devices import CPU, Device
from narrspark.pipeline.engine import R, T, WorkerLost
from narrspark.pipeline.progress import progress


def warm_up(modules: Sequence[str]) -> None:
    """Have the workers' parent import `modules`, while this process does its own imports."""
    with _starting_processes():
        _context(modules)


class LocalEngine:
    def __init__(self, cores: int, cleanup: ExitStack) -> None:
        self.cores = cores
        self._cleanup = cleanup
        self._pool: ProcessPoolExecutor | None = None

    def versions(self) -> dict[str, str]:
        return {"engine": "local"}

    def map(self, task: Callable[[T, Device], R], parts: Sequence[T], *, label: str) -> list[R]:
        device = Device(threads=max(1, self.cores // len(parts)))
        pool = self._pool = self._pool or self._start()
        try:
            with _starting_processes():  # the pool starts its workers as tasks arrive
                futures = [pool.submit(task, part, device) for part in parts]
            with progress(label, lambda: sum(f.done() for f in futures) / len(futures)):
                for future in as_completed(futures):
                    future.result()
        except BrokenProcessPool as error:
            self._pool = None
            self._cleanup.close()
            raise WorkerLost from error
        return [future.result() for future in futures]

    def _start(self) -> ProcessPoolExecutor:
        lifeline, held = multiprocessing.Pipe(duplex=False)
        arguments = lifeline, dict(os.environ)
        with _starting_processes():
            pool = ProcessPoolExecutor(self.cores, _context(), _start_worker, arguments)
        self._cleanup.callback(lifeline.close)
        self._cleanup.callback(pool.shutdown, cancel_futures=True)
        self._cleanup.callback(held.close)
        return pool


@contextmanager
def local_engine(workers: int = 0) -> Iterator[LocalEngine]:
    """With a worker for each core, unless `workers` says how many."""
    with ExitStack() as cleanup:
        yield LocalEngine(workers or CPU.thread_count, cleanup)


def _context(preload: Sequence[str] = ()) -> BaseContext:
    """Workers fork from a server that imports once for all of them, where one can be started.

    A plain fork would copy the threads' locks of delta-rs, S3's client and torch.
    """
    if "forkserver" in multiprocessing.get_all_start_methods():  # Windows has none
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(list(preload))
        with suppress(OSError):  # its socket does not fit under a long TMPDIR
            forkserver.ensure_running()
            return multiprocessing.get_context("forkserver")
    return multiprocessing.get_context("spawn")


@contextmanager
def _starting_processes() -> Iterator[None]:
    """New Pythons import from where this one does, and leave the user's own program alone.

    Otherwise multiprocessing puts the current folder first on their path, and runs `__main__`
    again in each, which a script with no guard does not survive.
    """
    variables = {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    before = {name: os.environ[name] for name in variables if name in os.environ}
    main = sys.modules["__main__"]
    os.environ.update(variables)
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def _start_worker(lifeline: Connection, environment: dict[str, str]) -> None:
    from threadpoolctl import threadpool_limits

    os.environ.clear()
    # As in Spark's workers: the pool already has a process on each core.
    os.environ.update(environment, OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    threadpool_limits(1)
    gc.freeze()  # the collector need not walk the imported modules, nor copy their pages
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_the_job, args=[lifeline], daemon=True).start()


def _exit_with_the_job(lifeline: Connection) -> None:
    """The pipe closes when the job ends, however it ends."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(0)
