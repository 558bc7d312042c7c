"""Remote stores. pyarrow moves the data and delta-rs keeps Delta's log, each with a client of its
own, so this module gives both the same endpoint, region and credentials."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from urllib.parse import urlsplit

from pyarrow import fs

_AZURE_HOST = re.compile(r"([^@]+)@([^.]+)\.(?:dfs|blob)(\..+)")
_GCS_PATIENCE = timedelta(seconds=60)  # its own is a quarter of an hour, even with no credentials


@dataclass(frozen=True)
class Store:
    """`root` is the path that the URI's host stands for. `delta_options` are for delta-rs."""

    filesystem: fs.FileSystem
    root: str
    delta_options: dict[str, str] = field(default_factory=dict)


@cache
def open_store(scheme: str, host: str) -> Store:
    """Raises OSError or ValueError."""
    match scheme:
        case "s3" | "s3a":
            return _s3(host)
        case "gs":
            return _gcs(host)
        case "abfs" | "abfss":
            return _azure(host)
        case "hdfs" | "viewfs":
            return Store(fs.HadoopFileSystem.from_uri(f"{scheme}://{host}/"), "")
    raise ValueError("use a path, or an s3://, gs://, abfss:// or hdfs:// URI")


def _s3(bucket: str) -> Store:
    endpoint = _variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
    region = _variable("AWS_REGION", "AWS_DEFAULT_REGION")
    if not endpoint:
        # Amazon names a bucket's region even to those who may not see the bucket.
        with suppress(OSError):
            region = fs.resolve_s3_region(bucket)
    filesystem = fs.S3FileSystem(endpoint_override=endpoint, region=region)
    options = {"AWS_REGION": filesystem.region}  # with none named, the profile's
    if endpoint:
        # With an endpoint, delta-rs would pass over profiles and the rest of the SDK's chain.
        options |= {"AWS_ENDPOINT_URL": endpoint, "AWS_FORCE_CREDENTIAL_LOAD": "true"}
    return Store(filesystem, bucket, options | _plain_http(endpoint))


def _gcs(bucket: str) -> Store:
    emulator = _variable("STORAGE_EMULATOR_HOST")
    if not emulator:
        return Store(fs.GcsFileSystem(retry_time_limit=_GCS_PATIENCE), bucket)
    url = urlsplit(emulator if "://" in emulator else f"http://{emulator}")
    filesystem = fs.GcsFileSystem(
        anonymous=True,
        scheme=url.scheme,
        endpoint_override=url.netloc,
        retry_time_limit=_GCS_PATIENCE,
    )
    # Only such an account keeps delta-rs from asking the metadata server for a token to write with.
    nobody = dict.fromkeys(("client_email", "private_key", "private_key_id"), "")
    account = {**nobody, "gcs_base_url": url.geturl(), "disable_oauth": True}
    options = {"google_service_account_key": json.dumps(account)}
    return Store(filesystem, bucket, options | _plain_http(url.geturl()))


def _azure(host: str) -> Store:
    """With neither key nor token, both clients look for an Entra identity."""
    parts = _AZURE_HOST.fullmatch(host)
    if parts is None:
        raise ValueError("expected abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH")
    container, account, domain = parts.groups()
    endpoint = _variable("AZURE_STORAGE_ENDPOINT")
    key = _variable("AZURE_STORAGE_ACCOUNT_KEY")
    token = None if key else _variable("AZURE_STORAGE_SAS_TOKEN")
    url = urlsplit(endpoint or f"https://{account}.blob{domain}")
    # pyarrow puts the account before an authority that starts with a dot, and after any other.
    authority = url.netloc if url.path.strip("/") else url.netloc.removeprefix(account)
    filesystem = fs.AzureFileSystem(
        account,
        account_key=key,
        sas_token=token and f"?{token.removeprefix('?')}",
        blob_storage_authority=authority,
        dfs_storage_authority=authority.replace(".blob.", ".dfs."),
        blob_storage_scheme=url.scheme,
        dfs_storage_scheme=url.scheme,
    )
    given = {"endpoint": endpoint, "account_key": key, "sas_token": token}
    options = {f"azure_storage_{name}": value for name, value in given.items() if value}
    if url.path.strip("/"):  # Azurite, whose listings delta-rs misreads unless it is told so
        options["azure_storage_use_emulator"] = "true"
        os.environ["AZURITE_BLOB_STORAGE_URL"] = f"{url.scheme}://{url.netloc}"
    return Store(filesystem, container, options | _plain_http(endpoint))


def _plain_http(endpoint: str | None) -> dict[str, str]:
    return {"allow_http": "true"} if endpoint and endpoint.startswith("http://") else {}


def _variable(*names: str) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)
