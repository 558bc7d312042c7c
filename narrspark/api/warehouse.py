"""`Warehouse`: all that the commands do, for Python. What is slow is imported when it is used."""

import logging
import os
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from narrspark.api.engines import EngineChoice, EngineName
from narrspark.api.results import Estimate, Evaluation, Fitted, Run, Tell
from narrspark.display import Records
from narrspark.errors import UsageError
from narrspark.records import Alignment, Notice

if TYPE_CHECKING:
    import pyarrow as pa

    from narrspark.api.running import Site
    from narrspark.exports.export import Exported
    from narrspark.retrieval.searching import Hit

AnyPath = str | PathLike[str]
Changes = Mapping[str, Any] | None

_log = logging.getLogger("narrspark")


class Warehouse:
    """A folder or URI of tables, which the first job makes.

    `format` is that of a new warehouse, "delta" unless it says "parquet". Jobs run on this
    machine's cores, or on Spark if `engine`, `master` or `conf` says so. `tell` takes each notice.
    Without it, warnings go to the logger "narrspark".

    A `source` is a path, a list of paths, or rows with a manifest's columns: a pandas or Arrow
    table, a Hugging Face dataset, or dicts. A job's `preset` is changed by the TOML file `config`,
    and then by `settings`, such as `{"min_confidence": 0.6, "run.workers": 2}`.
    """

    def __init__(
        self,
        location: AnyPath,
        *,
        format: Literal["delta", "parquet"] | None = None,
        engine: EngineName = "auto",
        master: str | None = None,
        conf: Mapping[str, str] | None = None,
        verbose: bool = False,
        tell: Tell | None = None,
    ) -> None:
        if format not in (None, "delta", "parquet"):
            raise UsageError(f"unknown format {format!r}; choose delta or parquet")
        self.location = os.fspath(location)
        if "://" not in self.location:  # so that a later change of folder does not move it
            self.location = os.path.abspath(os.path.expanduser(self.location))
        properties = {key: str(value) for key, value in (conf or {}).items()}
        properties |= {"spark.master": master} if master else {}
        self.engine = EngineChoice(engine, properties, verbose)
        self._format = format
        self._listener = tell

    def __repr__(self) -> str:
        return f"Warehouse({self.location!r})"

    def align(
        self,
        source: object,
        *,
        preset: str = "default",
        config: AnyPath | None = None,
        settings: Changes = None,
        collection: str | None = None,
        replace: bool = False,
    ) -> Run:
        """Link summary sentences to scenes, for films and episodes. Only what changed is done."""
        self.engine.warm_up("align")
        from narrspark.api.aligning import align

        changes = _changes(config, settings)
        return self._told(
            align(self._site, source, preset, changes, collection=collection, replace=replace)
        )

    def recap(
        self,
        source: object,
        *,
        preset: str = "default",
        clips: int | None = None,
        sentences: int | None = None,
        words: int | None = None,
        seconds: float | None = None,
        lookahead: bool = True,
        config: AnyPath | None = None,
        settings: Changes = None,
        replace: bool = False,
    ) -> Run:
        """Pick a recap for every episode. Each budget that is given applies."""
        self.engine.warm_up("recap")
        from narrspark.api.recapping import recap
        from narrspark.api.series import budget_flags

        budget = budget_flags(
            clips=clips, sentences=sentences, words=words, seconds=seconds, lookahead=lookahead
        )
        changes = _changes(config, settings) | budget
        return self._told(recap(self._site, source, preset, changes, replace=replace))

    def embed(
        self,
        source: object,
        *,
        preset: str = "default",
        config: AnyPath | None = None,
        settings: Changes = None,
        collection: str | None = None,
        series: bool = False,
    ) -> Run:
        """Only store embeddings. With `series` and TREM's settings, they are those for `recap`."""
        self.engine.warm_up("recap" if series else "align")
        from narrspark.api.aligning import align
        from narrspark.api.recapping import recap

        changes, site = _changes(config, settings), self._site
        if series and changes.get("method", "trem" if preset == "paper" else None) == "trem":
            return self._told(recap(site, source, preset, changes, embed_only=True))
        return self._told(
            align(site, source, preset, changes, collection=collection, embed_only=True)
        )

    def estimate(
        self,
        job: Literal["align", "recap"],
        source: object,
        *,
        preset: str = "careful",
        config: AnyPath | None = None,
        settings: Changes = None,
        collection: str | None = None,
    ) -> Estimate:
        """What that job would send to a language model. Nothing is sent or written."""
        from narrspark.api import aligning, recapping

        changes = _changes(config, settings)
        if job == "recap":
            return recapping.estimate(self._site, source, preset, changes)
        if job != "align":
            raise UsageError(f"cannot estimate {job!r}; choose align or recap")
        return aligning.estimate(self._site, source, preset, changes, collection=collection)

    def import_(
        self,
        kind: Literal["corrections", "recaps", "answers"],
        file: AnyPath,
        *,
        config: AnyPath | None = None,
        settings: Changes = None,
    ) -> Run:
        """Take in a person's verdicts or edited recaps, or a language model's answers."""
        if kind != "recaps":
            self.engine.warm_up("import")
        from narrspark.api.changing import import_file

        return self._told(
            import_file(self._site, kind, os.fspath(file), _changes(config, settings))
        )

    def remove(
        self,
        *ids: str | Sequence[str],
        kind: Literal["film", "series", "episode"] | None = None,
        forget: bool = False,
    ) -> Run:
        """Delete films, series, or episodes as SERIES/EPISODE. A person's work needs `forget`."""
        from narrspark.api.changing import remove

        names = [name for some in ids for name in ([some] if isinstance(some, str) else some)]
        return self._told(remove(self._site, names, kind=kind, forget=forget))

    def table(self, name: str) -> "pa.Table":
        """A table or a view, whole and as of one commit."""
        from narrspark.sql.local import read_table

        return read_table(self.location, name)

    def sql(self, query: str) -> "pa.Table":
        """The answer to a query in Spark SQL. Most need no Java; the others start Spark."""
        from narrspark.api.queries import open_queries

        with open_queries(self.location, self.engine, query) as queries:
            return queries.table(query)

    def alignment(self, story_id: str) -> Alignment:
        """A stored film's scenes, sentences and links, or an episode's as SERIES/EPISODE."""
        from narrspark.api.reporting import stored_alignment

        return stored_alignment(self.location, story_id)

    def search(
        self,
        text: str,
        *,
        films: str | Sequence[str] = (),
        series: str | Sequence[str] = (),
        character: str | None = None,
        limit: int = 10,
        weak: bool = False,
    ) -> "Records[Hit]":
        """The best scenes for `text`, or none if nothing matches well and `weak` is not set."""
        from narrspark.retrieval.searching import Hit, search

        scope: dict[str, Any] = {"films": films, "series": series, "character": character}
        return Records(Hit, search(self.location, text, **scope, limit=limit, weak=weak))

    def export(self, kind: str, out: AnyPath, **options: Any) -> "Exported":
        """Write "pairs", "salience", "alignarr", "recaps", "video", "requests" or "catalog".

        The options are the command's, with underscores: `min_confidence=0.8, splits=(80, 10, 10)`.
        """
        from narrspark.api.exporting import export

        return export(self.location, kind, os.fspath(out), options, self._tell)

    def report(
        self,
        out: AnyPath,
        *,
        gold: AnyPath | None = None,
        series: str | None = None,
        media: AnyPath | None = None,
        no_sync: bool = False,
    ) -> Path:
        """Write pages in which to review links and edit recaps, and give their index."""
        from narrspark.api.reporting import report

        cutting = {"media": media, "no_sync": no_sync}
        return report(self.location, os.fspath(out), gold, series, cutting, self._tell)

    def evaluate(
        self, gold: AnyPath, *, collection: str | None = None, series: str | None = None
    ) -> Evaluation:
        """Score the links against labels in JSON, or the recaps against labels in .jsonl."""
        from narrspark.api.scoring import evaluate

        return evaluate(self.location, os.fspath(gold), self._tell, collection, series)

    def fit(
        self,
        out: AnyPath,
        *,
        gold: AnyPath | Sequence[AnyPath] = (),
        preset: str = "default",
        config: AnyPath | None = None,
        settings: Changes = None,
        collection: str | None = None,
        series: str | None = None,
        afresh: bool = False,
        readings: AnyPath | None = None,
        teach: AnyPath | None = None,
    ) -> Fitted:
        """Fit the aligner or the recaps to labels and verdicts, for the setting `model`."""
        from narrspark.api.scoring import FitRequest, fit

        labels = [gold] if isinstance(gold, str | PathLike) else gold
        request = FitRequest(
            out=os.fspath(out),
            gold=[os.fspath(path) for path in labels],
            preset=preset,
            config=os.fspath(config) if config else None,
            settings=dict(settings or {}),
            collection=collection,
            series=series,
            afresh=afresh,
            readings=os.fspath(readings) if readings else None,
            teach=os.fspath(teach) if teach else None,
        )
        return fit(self.location, request, self._tell)

    @property
    def _site(self) -> "Site":
        from narrspark.api.running import Site
        from narrspark.locations import absolute

        return Site(absolute(self.location), self._format, self.engine)

    def _tell(self, notice: Notice) -> None:
        if self._listener:
            self._listener(notice)
        else:
            _log.log(logging.WARNING if notice.level == "warning" else logging.INFO, "%s", notice)

    def _told(self, run: Run) -> Run:
        """A job may have thousands of notices, so the log gets only the first of its faults."""
        if self._listener:
            for notice in run.notices:
                self._listener(notice)
        elif faults := run.faults():
            more = f" (and {len(faults) - 1:,} more; see to_pandas())" if faults[1:] else ""
            _log.warning("%s. %s: %s%s", run.summary, faults[0].subject, faults[0].text, more)
        return run


def _changes(config: AnyPath | None, settings: Changes) -> dict[str, Any]:
    from narrspark.api.running import changes_in

    return changes_in(config, settings)
