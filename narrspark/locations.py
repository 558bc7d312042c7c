"""Paths and URIs as (file system, path) pairs, so that no other module tells them apart."""

import os
import re
import uuid
from contextlib import suppress
from functools import cache
from os import PathLike
from urllib.parse import unquote

from pyarrow import fs

from narrspark.errors import InputError

_URI = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]+)://([^/]*)(.*)", re.DOTALL)


def absolute(location: str | PathLike[str]) -> str:
    """An absolute local path or a remote URI, without a trailing slash."""
    location = os.fspath(location)
    uri = _URI.fullmatch(location)
    if uri is None:
        return os.path.abspath(os.path.expanduser(location))
    return os.path.abspath(unquote(uri[3])) if uri[1] == "file" else location.rstrip("/")


def is_remote(location: str) -> bool:
    return _URI.fullmatch(absolute(location)) is not None


def locate(location: str) -> tuple[fs.FileSystem, str]:
    """What follows a remote URI's host is taken literally, so any file name can be joined on."""
    location = absolute(location)
    uri = _URI.fullmatch(location)
    if uri is None:
        return fs.LocalFileSystem(), location
    scheme = "s3" if uri[1] == "s3a" else uri[1]
    try:
        filesystem, root = _connect(scheme, uri[2])
    except (OSError, ValueError) as error:
        raise InputError(location, f"cannot reach this location: {error}") from error
    return filesystem, root.rstrip("/") + uri[3]


@cache
def _connect(scheme: str, host: str) -> tuple[fs.FileSystem, str]:
    endpoint = os.environ.get("AWS_ENDPOINT_URL")
    if scheme == "s3" and endpoint:
        # from_uri would ask Amazon for the bucket's region.
        region = os.environ.get("AWS_REGION", "us-east-1")
        return fs.S3FileSystem(endpoint_override=endpoint, region=region), host
    filesystem, root = fs.FileSystem.from_uri(f"{scheme}://{host}/")
    return filesystem, root


def read_file(location: str) -> bytes | None:
    filesystem, path = locate(location)
    if filesystem.get_file_info(path).type != fs.FileType.File:
        return None
    try:
        with filesystem.open_input_stream(path) as stream:
            return bytes(stream.read())
    except FileNotFoundError:
        return None


def write_file(location: str, content: bytes) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one."""
    filesystem, path = locate(location)
    folder = path.rpartition("/")[0]
    draft = f"{folder}/.{uuid.uuid4().hex}.tmp"
    filesystem.create_dir(folder)
    try:
        with filesystem.open_output_stream(draft) as stream:
            stream.write(content)
        filesystem.move(draft, path)
    except OSError:
        with suppress(OSError):
            filesystem.delete_file(draft)
        raise


def list_folder(location: str) -> list[fs.FileInfo]:
    """A folder's entries; none if it does not exist."""
    filesystem, path = locate(location)
    return list(filesystem.get_file_info(fs.FileSelector(path, allow_not_found=True)))
