"""Importing this module makes a process start and end sooner, which is most of a small job's time.

Only the command line and its workers import it. A user's own program must not, since pyarrow would
no longer recognise that program's pandas tables. Nor may that program's workers' parent, from which
its own process pools fork too.
"""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

# With Python's own 700, the collector walks the libraries again and again while they load.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


@contextmanager
def without_pandas() -> Iterator[None]:
    """pyarrow and DuckDB import pandas if they can, which takes longer than a film or a query."""
    refusal = _NoPandas()
    sys.meta_path.insert(0, refusal)
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)


@atexit.register
def _skip_last_collection() -> None:
    """One of torch's libraries would print all that was not collected, as leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
with without_pandas():
    import_module("pyarrow").array([0])  # it tries only once, when it first converts a value
