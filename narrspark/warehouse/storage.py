"""What differs between a Delta table and a folder of Parquet files, behind one interface."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError
from pyarrow.fs import FileType, SubTreeFileSystem

from narrspark.errors import NarrsparkError
from narrspark.locations import is_remote, locate
from narrspark.warehouse.manifest import State, TableFormat, list_folder, write_file
from narrspark.warehouse.tables import Table


@dataclass(frozen=True)
class Storage(ABC):
    location: str
    table: Table

    @abstractmethod
    def create(self) -> None:
        """Make the table with no rows."""

    @abstractmethod
    def state(self) -> State | None:
        """The latest state on disk; None if the table does not exist."""

    @abstractmethod
    def dataset(self, state: State) -> ds.FileSystemDataset: ...

    @abstractmethod
    def settle(self, state: State) -> None:
        """Make `state` what an outside reader sees, by undoing or deleting all else."""


class DeltaStorage(Storage):
    """Spark writes the rows. Reading and undoing go through delta-rs, which needs no JVM."""

    def create(self) -> None:
        with self._explained():
            DeltaTable.create(self._uri(), self.table.schema, storage_options=_storage_options())

    def state(self) -> State | None:
        names = (entry.base_name for entry in list_folder(f"{self.location}/_delta_log"))
        stems = (name.removesuffix(".json") for name in names)
        return max((int(stem) for stem in stems if stem.isdigit()), default=None)

    def dataset(self, state: State) -> ds.FileSystemDataset:
        assert isinstance(state, int)
        filesystem, path = locate(self.location)
        with self._explained():
            table = DeltaTable(self._uri(), version=state, storage_options=_storage_options())
            return table.to_pyarrow_dataset(
                filesystem=SubTreeFileSystem(path, filesystem), schema=self.table.schema
            )

    def settle(self, state: State) -> None:
        assert isinstance(state, int)
        if self.state() != state:
            with self._explained():
                DeltaTable(self._uri(), storage_options=_storage_options()).restore(state)

    def _uri(self) -> str:
        return self.location if is_remote(self.location) else Path(self.location).as_uri()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DeltaError as error:
            raise NarrsparkError(f"{self.location}: {error}") from error


class ParquetStorage(Storage):
    def create(self) -> None:
        """A file with no rows stays for good, so that readers always find the schema."""
        buffer = pa.BufferOutputStream()
        pq.write_table(self.table.schema.empty_table(), buffer)
        write_file(f"{self.location}/part-schema.parquet", buffer.getvalue().to_pybytes())

    def state(self) -> State | None:
        names = (entry.base_name for entry in list_folder(self.location))
        return sorted(filter(_is_part, names)) or None

    def dataset(self, state: State) -> ds.FileSystemDataset:
        assert isinstance(state, list)
        filesystem, path = locate(self.location)
        return ds.FileSystemDataset.from_paths(
            state,
            schema=self.table.schema,
            format=ds.ParquetFileFormat(),
            filesystem=SubTreeFileSystem(path, filesystem),
        )

    def settle(self, state: State) -> None:
        assert isinstance(state, list)
        filesystem, _ = locate(self.location)
        kept = set(state)
        for entry in list_folder(self.location):
            # Hadoop keeps a checksum named .FILE.crc beside each local file.
            part = entry.base_name.removeprefix(".").removesuffix(".crc")
            if entry.type == FileType.Directory and entry.base_name == "_temporary":
                filesystem.delete_dir(entry.path)
            elif _is_part(part) and part not in kept:
                filesystem.delete_file(entry.path)


def storage(warehouse: str, table_format: TableFormat, table: Table) -> Storage:
    kind = DeltaStorage if table_format == "delta" else ParquetStorage
    return kind(f"{warehouse}/{table.name}", table)


def _is_part(name: str) -> bool:
    return name.startswith("part-") and name.endswith(".parquet")


def _storage_options() -> dict[str, str]:
    """delta-rs reads the AWS variables itself, but wants leave to use a plain-HTTP endpoint."""
    plain_http = os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://")
    return {"allow_http": "true"} if plain_http else {}
