"""Windows and Python 3.14, as far as they can be imitated here. Neither is really run."""

import ntpath
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from narrspark import cache, locations
from narrspark.encoders.settings import EncoderSettings
from narrspark.encoders.words import word_vectors
from narrspark.errors import InputError, NarrsparkError
from narrspark.exports.catalog import _hadoop_path
from narrspark.exports.cuts.files import write_cut
from narrspark.exports.options import ExportOptions
from narrspark.formats.episodes.notes import Notes
from narrspark.formats.wiki_markup import without_wiki_markup
from narrspark.sources import manifests
from narrspark.sources.listing import base_name
from tests.conftest import ROOT


@pytest.fixture
def windows_paths(monkeypatch):
    """Windows' rules for paths, in C:\\work."""
    monkeypatch.setenv("USERPROFILE", r"C:\Users\ann")
    monkeypatch.setattr(ntpath, "abspath", lambda p: ntpath.normpath(ntpath.join(r"C:\work", p)))
    for module in (locations, manifests):
        monkeypatch.setattr(module, "os", SimpleNamespace(path=ntpath, fspath=os.fspath))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("D:\\films\\heat\\", "D:/films/heat"),
        ("D:/films/heat", "D:/films/heat"),
        (r"..\films\heat", "C:/films/heat"),
        ("heat", "C:/work/heat"),
        (r"~\heat", "C:/Users/ann/heat"),
        (r"\\server\films\heat", "//server/films/heat"),
        ("file:///D:/my%20films/heat", "D:/my films/heat"),
        ("file://D:/films/heat", "D:/films/heat"),
        ("file://server/films/heat", "//server/films/heat"),
        ("s3://bucket/films/heat/", "s3://bucket/films/heat"),
    ],
)
def test_a_windows_path_is_split_like_any_other(windows_paths, given, expected):
    location = locations.absolute(given)
    assert location == locations.absolute(location) == expected
    assert base_name(location) == "heat"
    assert locations.is_remote(given) == given.startswith("s3")


def test_a_backslash_is_part_of_a_name_elsewhere():
    assert locations.absolute(r"/films/a\b") == r"/films/a\b"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [(r"heat\a.txt", "C:/films/heat/a.txt"), (r"D:\a.txt", "D:/a.txt"), (r"\\s\x\a", "//s/x/a")],
)
def test_a_manifest_on_windows_may_name_another_drive(windows_paths, cell, expected):
    assert manifests._resolved(cell, "C:/films/list.csv") == expected


def test_a_catalog_names_a_drive_as_hadoop_does(windows_paths):
    assert _hadoop_path("C:/wh/scenes") == "file:///C:/wh/scenes"


def test_a_temporary_cache_needs_no_user_id(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.delenv("NARRSPARK_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.delattr(os, "getuid")
    assert cache.cache_folder() == tmp_path / "narrspark"


# Other libraries ask which system they are on, so they are imported before it is disguised.
IMPORT_ALL = """
import importlib, multiprocessing, os, pathlib, signal, sys

for library in ("gensim", "mwparserfromhell", "opentimelineio"):
    sys.modules[library] = None
files = pathlib.Path("narrspark").rglob("*.py")
names = [".".join(f.with_suffix("").parts).removesuffix(".__init__") for f in files]
names = [n for n in names if not n.endswith(("__main__", ".edit_lists", ".recap_timelines"))]
list(map(importlib.import_module, names))

for name in names:
    del sys.modules[name]
for module in ("fcntl", "grp", "pty", "pwd", "readline", "resource", "termios"):
    sys.modules[module] = None
for name in ("fork", "getuid", "geteuid", "killpg", "register_at_fork", "sched_getaffinity",
             "setsid", "sysconf", "uname", "O_NOFOLLOW", "O_NONBLOCK"):
    vars(os).pop(name, None)
for name in ("SIGALRM", "SIGHUP", "SIGKILL", "SIGPIPE", "SIGUSR1"):
    delattr(signal, name)
for method in ("fork", "forkserver"):
    del multiprocessing.context._concrete_contexts[method]
multiprocessing.get_all_start_methods = lambda: ["spawn"]
print(len(list(map(importlib.import_module, names))))
"""


def test_every_module_imports_without_what_windows_or_python_3_14_lacks():
    run = subprocess.run([sys.executable, "-c", IMPORT_ALL], cwd=ROOT, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    assert int(run.stdout) > 100


def test_wiki_markup_without_its_library_rejects_only_that_file(monkeypatch):
    monkeypatch.setitem(sys.modules, "mwparserfromhell", None)
    with pytest.raises(InputError, match=r"plot\.txt: wiki markup needs mwparserfromhell"):
        without_wiki_markup("[[Ann]] leaves.", "plot.txt", Notes())


def test_word_vectors_without_their_library_say_so(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    (tmp_path / "words.txt").write_text("1 2\nann 0 1\n")
    with pytest.raises(NarrsparkError, match="needs gensim"):
        word_vectors(["ann"], str(tmp_path / "words.txt"), EncoderSettings())


@pytest.mark.parametrize("name", ["cut.otio", "cut.EDL"])
def test_an_edit_list_without_its_library_is_refused_before_any_file(tmp_path, monkeypatch, name):
    monkeypatch.setitem(sys.modules, "opentimelineio", None)
    paths = [tmp_path / "cut.srt", tmp_path / name]
    with pytest.raises(NarrsparkError, match="needs opentimelineio"):
        write_cut([], paths, ExportOptions(), None)
    assert list(tmp_path.iterdir()) == []
