"""Each kind of export, from a warehouse and a caller's options."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from narrspark.api.results import Tell
from narrspark.api.videos import stored_library
from narrspark.exports.export import Export, Exported
from narrspark.exports.options import check_suffix, checked_options
from narrspark.output.files import local_output
from narrspark.records import Notice
from narrspark.warehouse.reader import open_warehouse

# Only one is imported, since some need much of the aligner or of the recaps.
_EXPORTERS = {
    "pairs": "narrspark.exports.training:export_pairs",
    "salience": "narrspark.exports.training:export_salience",
    "alignarr": "narrspark.exports.alignarr:export_alignarr",
    "recaps": "narrspark.exports.recaps:export_recaps",
    "video": "narrspark.exports.videos:export_videos",
    "requests": "narrspark.exports.requests:export_requests",
    "catalog": "narrspark.exports.catalog:export_catalog",
}


def export(location: str, kind: str, out: str, given: Mapping[str, Any], tell: Tell) -> Exported:
    notices: list[Notice] = []

    def keep_and_tell(notice: Notice) -> None:
        notices.append(notice)
        tell(notice)

    check_suffix(kind, out)
    options = checked_options(kind, given)
    path, snapshot = local_output(out, warehouse=location), open_warehouse(location)
    library = stored_library(snapshot, options, keep_and_tell)
    write: Callable[[Export], Exported] = resolve_name(_EXPORTERS[kind])
    exported = write(Export(snapshot, path, options, library, keep_and_tell))
    return replace(exported, notices=tuple(notices))
