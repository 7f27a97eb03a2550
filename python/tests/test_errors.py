import errno
import os
import pickle
import shutil

import pytest

import iosage
from support import BUFFERED, DXT, EXAMPLES, SMALL_WRITES, command, run_python

CALLS = [
    iosage.read,
    iosage.diagnose,
    iosage.diagnose_all,
    iosage.explore,
    iosage.workflow,
    iosage.Fleet,
    lambda path: iosage.compare(BUFFERED, path),
]


@pytest.mark.parametrize("call", [*CALLS, lambda path: iosage.diagnose(BUFFERED, job_files=path)])
def test_a_missing_file_is_a_file_not_found_error(call, tmp_path, capfd):
    path = str(tmp_path / "missing")
    with pytest.raises(FileNotFoundError) as caught:
        call(path)
    error = caught.value
    assert isinstance(error, iosage.InputError)
    assert (error.subject, error.filename, error.errno) == (path, path, errno.ENOENT)
    assert str(error) == f"{path}: {error.cause}\nhelp: {error.help}"
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n" + bytes(99), SMALL_WRITES.read_bytes()[:100]], ids=len)
def test_a_bad_file_is_an_input_error(call, content, tmp_path):
    (tmp_path / "job.darshan").write_bytes(content)
    with pytest.raises(iosage.InputError, match="job.darshan") as caught:
        call(tmp_path / "job.darshan")
    assert not isinstance(caught.value, FileNotFoundError)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: iosage.diagnose([]), "no input"),
        (lambda: iosage.diagnose(EXAMPLES), "diagnose_all"),
        (lambda: iosage.read([BUFFERED, DXT]), "merge=True"),
        (lambda: iosage.diagnose(f"{BUFFERED}\0x"), "null character"),
        (lambda: iosage.diagnose(BUFFERED, threshold=float("nan")), "from 0 to 1"),
        (lambda: iosage.diagnose(BUFFERED, threads=-1), "whole number"),
        (lambda: iosage.diagnose(BUFFERED, detector="oracle"), "model or rules"),
        (lambda: iosage.explore(DXT, views="planet"), "planet"),
        (lambda: iosage.explore(DXT, where="size >"), "where"),
        (lambda: iosage.explore_runs(DXT), "several runs"),
    ],
)
def test_a_wrong_argument_is_a_value_error(call, message):
    with pytest.raises(ValueError, match=message) as caught:
        call()
    assert isinstance(caught.value, iosage.UsageError)


def test_names_need_not_be_utf8(tmp_path):
    log = os.fsencode(tmp_path) + b"/caf\xe9.darshan"
    with pytest.raises(FileNotFoundError) as caught:
        iosage.diagnose(log)
    assert os.fsencode(caught.value.subject) == log
    assert "caf\\udce9" in str(caught.value)
    shutil.copy(SMALL_WRITES, log)
    for path in (log, os.fsdecode(log), tmp_path):
        diagnosis = iosage.diagnose(path)
        assert diagnosis.detected == ["access_granularity"]
        assert "caf" in diagnosis._repr_html_()


def test_tables_escape_such_names(tmp_path):
    files = [os.fsencode(tmp_path) + name for name in (b"/a\xe8", b"/a\xe9", b"/a\\xe9")]
    command("run", "--trace-dir", tmp_path / "trace", "--", "touch", *files)
    names = iosage.read(tmp_path / "trace").events["file"].cat.categories
    assert {f"{tmp_path}/a\\xe8", f"{tmp_path}/a\\xe9"} <= set(names)


def test_a_dash_is_a_file_and_not_standard_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SMALL_WRITES, "-")
    assert iosage.diagnose("-").job.processes == 4
    for keyword in ("model", "site"):
        with pytest.raises(iosage.InputError) as caught:
            iosage.diagnose(SMALL_WRITES, **{keyword: "-"})
        assert caught.value.subject.startswith("./-")


def test_nothing_is_printed_and_no_signal_is_caught(trace, store):
    code = """import sys, iosage
def handlers(): return [line for line in open("/proc/self/status") if line.startswith(("SigCgt", "SigIgn"))]
iosage.diagnose_all(sys.argv[1])  # glibc takes a signal of its own with the first thread.
before = handlers()
for call in (iosage.read, iosage.diagnose, iosage.diagnose_all, iosage.explore, iosage.workflow):
    str(call(sys.argv[2]))
iosage.Fleet(sys.argv[3]).stats()
assert handlers() == before
assert "pandas" not in sys.modules"""
    done = run_python(code, EXAMPLES, trace, store)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
