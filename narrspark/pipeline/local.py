"""The local engine: the standard library's process pool."""

import gc
import multiprocessing
import multiprocessing.forkserver
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection

from narrspark.encoders.devices import CPU, Device
from narrspark.pipeline.engine import R, T, WorkerLost
from narrspark.pipeline.progress import progress

# A plain fork would copy the threads' locks of delta-rs, S3's client and torch.
_CONTEXT = multiprocessing.get_context("forkserver")


def warm_up(module: str) -> None:
    """Have the workers' parent import `module`, while this process does its own imports."""
    _CONTEXT.set_forkserver_preload([module])
    multiprocessing.forkserver.ensure_running()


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
        lifeline, held = _CONTEXT.Pipe(duplex=False)
        arguments = lifeline, dict(os.environ)
        pool = ProcessPoolExecutor(self.cores, _CONTEXT, _start_worker, arguments)
        self._cleanup.callback(lifeline.close)
        self._cleanup.callback(pool.shutdown, cancel_futures=True)
        self._cleanup.callback(held.close)
        return pool


@contextmanager
def local_engine(workers: int = 0) -> Iterator[LocalEngine]:
    """With a worker for each core, unless `workers` says how many."""
    with ExitStack() as cleanup:
        yield LocalEngine(workers or CPU.thread_count, cleanup)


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
